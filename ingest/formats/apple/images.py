"""The list of loaded images, which gives frames their build ids and offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from ingest.crash import Frame
from ingest.formats.fields.frames import POINTER_BITS, module_name

# com.apple.CoreFoundation     ...ple.CoreFoundation
NOT_A_FILE_NAME = re.compile(r"(?!lib)[a-z]{2,6}\.[\w-]++\.(?!dylib)|.*\.\.\.")


@dataclass(slots=True)
class LoadedImage:
    path: str
    build_id: str | None
    start: int | None
    #: lldb does not print it.
    end: int | None = None
    arch: str | None = None


class ImageList:
    def __init__(self, images: list[LoadedImage]) -> None:
        self.is_simulated = any("/CoreSimulator/" in image.path for image in images)
        self.ranges = sorted((i for i in images if i.start and i.end), key=lambda i: i.start or 0)
        self.starts = [image.start or 0 for image in self.ranges]
        #: None where builds share a name, as the host's and the device's do in a simulator.
        self.by_name: dict[str | None, LoadedImage | None] = {}
        for image in images:
            name = module_name(image.path)
            known = self.by_name.get(name, image)
            self.by_name[name] = image if known and known.build_id == image.build_id else None

    def place(self, frames: Iterable[Frame]) -> None:
        """Find each frame's image: by address where ranges are known, otherwise by name."""
        for frame in frames if self.by_name else ():
            address = frame.address or 0
            if image := self._holding(address):
                _place(frame, image, address)
            elif (image := self._holding(address & POINTER_BITS)) and image.arch != "x86_64":
                _place(frame, image, address & POINTER_BITS)
            elif image := self.by_name.get(frame.module):
                _place(frame, image, None if image.end else frame.address)

    def _holding(self, address: int) -> LoadedImage | None:
        position = bisect_right(self.starts, address) - 1
        image = self.ranges[position] if position >= 0 else None
        return image if image and address <= (image.end or 0) else None


def _place(frame: Frame, image: LoadedImage, address: int | None) -> None:
    name = module_name(image.path)
    if name.strip("?*") and (not frame.module or NOT_A_FILE_NAME.match(frame.module)):
        frame.module = name
    frame.path = image.path or None
    frame.build_id = image.build_id or frame.build_id
    if address is not None and image.start and address >= image.start:
        frame.image_offset = address - image.start
