"""The `usedImages` of an .ips report."""

from ingest.formats.apple.images import ImageList, LoadedImage
from ingest.formats.fields.frames import hex_id, module_name
from ingest.formats.unwrap.embedded_json import Node


class UsedImages:
    """A report may list hundreds of images and a stack touches a few, so only those are read."""

    def __init__(self, entries: Node) -> None:
        self._entries = list(entries)
        self._read: dict[int, LoadedImage] = {}

    def at(self, index: int | None) -> LoadedImage | None:
        if index is None or index >= len(self._entries):
            return None
        if index not in self._read:
            self._read[index] = _image(self._entries[index])
        return self._read[index]

    def listed(self) -> ImageList:
        return ImageList([_image(entry) for entry in self._entries])

    def printed_paths(self) -> list[str | None]:
        return [entry["path"].text or entry["name"].text for entry in self._entries]


def _image(entry: Node) -> LoadedImage:
    start, size = entry["base"].number, entry["size"].number
    end = start + size - 1 if start and size else None
    return LoadedImage(_path(entry), hex_id(entry["uuid"].text), start, end)


def _path(entry: Node) -> str:
    path, name = entry["path"].text or "", entry["name"].text
    is_redacted = name and module_name(path) != name
    return name if name and is_redacted else path
