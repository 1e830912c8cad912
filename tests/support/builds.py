"""Making archives, and putting builds into the installation."""

import io
import tarfile
import zipfile
from pathlib import Path

from symbols.builds import index_uploads
from symbols.builds.receive import receive_build
from symbols.lookup.folder_catalog import FolderCatalog


def content(file):
    return file.read_bytes() if isinstance(file, Path) else file


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    """Pack {name: path or bytes}."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, file in members.items():
            archive.writestr(name, content(file))
    return packed.getvalue()


def tarred(members, compression=""):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, file in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content(file))
            archive.addfile(member, io.BytesIO(content(file)))
    return packed.getvalue()


def image_of(*paths):
    """Open the one build that these files and folders make up."""
    with FolderCatalog(paths) as catalog:
        assert catalog.skipped == []
        (short_id,) = catalog._files
        return catalog.image(short_id)


def add_builds(*files, name=None, app_version=""):
    """Upload and index paths or bytes, and return the last finished BuildUpload."""
    for file in files:
        own_name = file.name if isinstance(file, Path) else ""
        upload = receive_build([content(file)], name or own_name, app_version)
    index_uploads.index_pending()
    upload.refresh_from_db()
    return upload
