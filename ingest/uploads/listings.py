"""Recording what became of each file in an archive. Call these inside `Project.locked`."""

from collections.abc import Iterable, Mapping

from ingest.formats import FileReading
from ingest.models import ArchiveListing, Upload
from ingest.models.receipts import ListedFile
from ingest.uploads.read import UploadedCrash
from symbols.base.batches import grouped

MAX_FILES_WITHOUT_CRASH = 1000


def files_to_list(files: list[FileReading]) -> list[FileReading]:
    """Return every file that holds a crash, and then the first of the others."""
    with_crash = [file for file in files if file.positions]
    others = [file for file in files if not file.positions]
    return with_crash + others[:MAX_FILES_WITHOUT_CRASH]


def new_listing(upload: Upload, files: list[FileReading]) -> ArchiveListing:
    """Return an unsaved listing, to which `note_crashes` later adds the ids."""
    listed = [_entry(file.name, file.detail or "") for file in files_to_list(files)]
    return ArchiveListing(upload=upload, files=listed, unlisted=len(files) - len(listed))


def save_listings(listings: Iterable[ArchiveListing]) -> None:
    ArchiveListing.objects.bulk_create(listings, ignore_conflicts=True)


def note_crashes(new: Mapping[UploadedCrash, int], repeats: Mapping[UploadedCrash, int]) -> None:
    """Take the id of the crash that each uploaded one became, or repeats."""
    in_archives = [each for each in [*new, *repeats] if each.file_name]
    by_upload = grouped(in_archives, lambda each: each.upload.pk)
    for listing in ArchiveListing.objects.filter(upload__in=by_upload):
        entries: dict[str, ListedFile] = {entry["name"]: entry for entry in listing.files}
        for each in by_upload[listing.upload_id]:
            for name in (each.file_name, *each.other_file_names):
                entry = entries.setdefault(name, _entry(name))
                entry["detail"] = ""  # Reprocessing may find a crash where there was none.
                if each in new and name == each.file_name:
                    entry["crashes"].append(new[each])
                else:
                    entry["repeats"].append(new.get(each) or repeats[each])
        listing.files = list(entries.values())
        listing.save(update_fields=["files"])


def _entry(name: str, detail: str = "") -> ListedFile:
    return ListedFile(name=name, detail=detail, crashes=[], repeats=[])
