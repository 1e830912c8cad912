"""What `import` and `upload` share: walking files, and reporting the outcome of each."""

import os
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from crashboard.management.base import CrashboardCommand
from crashboard.management.terminal import progress_bar
from crashboard.wording import plural
from ingest.facts import Metadata
from ingest.formats.archives import BUGREPORT_TRACE
from ingest.formats.not_a_crash import BUGREPORT_ANR
from ingest.uploads.metadata import TEXT_FIELDS, clean_metadata
from symbols.base.commit_ids import CommitError, clean_commit
from symbols.base.text import escaped
from symbols.base.units import MB
from symbols.binaries.local_files import holds_builds, is_mapping

#: Folders of code, whose other files (plists, images, headers) are no crash reports.
BUNDLES = (".dsym", ".framework", ".xcarchive", ".xcframework", "devicesupport")


@dataclass
class Outcome:
    crashes: int = 0
    #: As {"build_id", "name", "arch"}.
    builds: list[dict[str, str]] = field(default_factory=list)
    is_known: bool = False
    #: Why the file gave nothing.
    refusal: str = ""
    #: Archive members that were left out, as {"name", "reason"}.
    skipped: list[dict[str, str]] = field(default_factory=list)


class LoadingCommand(CrashboardCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="File or folder.")
        parser.add_argument(
            "--project", default="default", metavar="SLUG", help="Where reports go."
        )
        for name in TEXT_FIELDS:
            option = f"--{name.replace('_', '-')}"
            parser.add_argument(option, default="", help="For reports that do not state it.")
        parser.add_argument(
            "--tag", action="append", default=[], metavar="KEY:VALUE", help="May repeat."
        )
        parser.add_argument(
            "--commit", default="", metavar="SHA", help="The Git commit that builds were made from."
        )
        parser.add_argument(
            "--mapping-uuid", type=UUID, metavar="UUID", help="Of the R8 mapping among the files."
        )

    def load_report(self, path: Path, metadata: Metadata) -> Outcome:
        raise NotImplementedError

    def load_builds(self, path: Path, name: str, app_version: str) -> Outcome:
        raise NotImplementedError

    def handle(self, *, paths: list[Path], tag: list[str], **options: Any) -> None:
        try:
            metadata = clean_metadata(options, tag)
            self.commit = clean_commit(options["commit"])
        except ValidationError as error:
            raise CommandError(error.messages[0]) from None
        except CommitError as error:
            raise CommandError(str(error)) from None
        totals, named, build_ids = Counter[str](), set(paths), set[str]()
        with progress_bar() as bar:
            files = list(chain.from_iterable(map(_files, paths)))
            self.names = _name_mapping(files, options["mapping_uuid"])
            looked_at = bar.track(files, description="Looking")
            is_builds = {file: file in self.names or _is_builds(file) for file in looked_at}
            builds = [file for file in files if is_builds[file]]
            reports = [
                file for file in files if not is_builds[file] and _may_be_report(file, named)
            ]
            # Builds go first, so that crashes are grouped by their names from the start.
            for file in bar.track([*builds, *reports], description="Loading"):
                if file not in named and BUGREPORT_TRACE.search(file.absolute().as_posix()):
                    outcome = Outcome(refusal=BUGREPORT_ANR)
                else:
                    outcome = self.load(file, is_builds[file], metadata)
                self.print_problems(file, outcome)
                totals.update(crashes=outcome.crashes, known=outcome.is_known)
                build_ids.update(build["build_id"] for build in outcome.builds)
                # A folder may hold other things, but a file that was named should count.
                if outcome.refusal and (file in named or is_builds[file]):
                    totals["refused"] += 1
        self.stdout.write(
            f"Loaded {plural(totals['crashes'], 'crash', 'crashes')} and "
            f"{plural(len(build_ids), 'build')}; {plural(totals['known'], 'file')} already there."
        )
        if totals["refused"]:
            raise CommandError(f"{plural(totals['refused'], 'file')} could not be used.")
        if not totals.total() and not build_ids:
            raise CommandError("Found no crash and no build.")

    def load(self, file: Path, is_builds: bool, metadata: Metadata) -> Outcome:
        try:
            if is_builds:
                name = self.names.get(file, file.name)
                return self.load_builds(file, name, metadata.get("app_version", ""))
            return self.load_report(file, metadata)
        except OSError as error:
            return Outcome(refusal=f"{error.strerror}.")

    def print_problems(self, file: Path, outcome: Outcome) -> None:
        if outcome.refusal:
            self.stderr.write(escaped(f"{file}: {outcome.refusal}"))
        for member in outcome.skipped:
            self.stdout.write(escaped(f"{file}: skipped {member['name']}: {member['reason']}"))


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, MB), b"")


def _files(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise CommandError(escaped(f"{path}: No such file or folder."))
    if not path.is_dir():
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, files)


def _name_mapping(files: list[Path], uuid: UUID | None) -> dict[Path, str]:
    """Return the name to send the mapping under, since that is what carries its UUID."""
    if not uuid:
        return {}
    mappings = [file for file in files if os.access(file, os.R_OK) and is_mapping(file)]
    if len(mappings) != 1:
        raise CommandError(f"--mapping-uuid needs one R8 mapping, but found {len(mappings)}.")
    return {mappings[0]: f"{uuid}.txt"}


def _is_builds(file: Path) -> bool:
    try:
        return file.is_file() and holds_builds(file)
    except OSError:
        return False  # Loading it as a report will name the cause.


def _may_be_report(file: Path, named: set[Path]) -> bool:
    return file in named or not any(map(_is_bundle, file.absolute().parents))


def _is_bundle(folder: Path) -> bool:
    name = folder.name.lower()
    if name.endswith(".app"):  # So does many an Android package, such as com.example.app.
        return (folder / "Info.plist").exists() or (folder / "Contents").exists()
    return name.endswith(BUNDLES)
