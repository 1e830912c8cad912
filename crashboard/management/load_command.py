"""What `import` and `upload` share: loading files, and reporting the outcome of each."""

import tempfile
from argparse import ArgumentParser
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from crashboard.display.wording import plural
from crashboard.management.base import CrashboardCommand
from crashboard.management.input_files import (
    files_under,
    is_file_of_builds,
    mapping_names,
    may_be_report,
)
from crashboard.management.source_loader import SourceLoader, add_source_arguments
from crashboard.management.terminal import progress_bar
from ingest.facts import Metadata
from ingest.formats.archives import BUGREPORT_TRACE
from ingest.formats.not_a_crash import BUGREPORT_ANR
from ingest.uploads.metadata import TEXT_FIELDS, clean_metadata
from symbols.base.commit_ids import CommitError, clean_commit, is_listed
from symbols.base.text import escaped


@dataclass
class Outcome:
    crashes: int = 0
    #: As {"build_id", "name", "arch"}.
    builds: list[dict[str, str]] = field(default_factory=list)
    #: How many source files it held.
    sources: int = 0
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
        add_source_arguments(parser)

    def load_report(self, path: Path, metadata: Metadata) -> Outcome:
        raise NotImplementedError

    def load_builds(self, path: Path, name: str, app_version: str) -> Outcome:
        raise NotImplementedError

    def stored_sources(self, build_id: str) -> dict[str, str]:
        """Return the SHA-256 of each source file that is stored for a build, by its path."""
        raise NotImplementedError

    def linked_commit(self, build_id: str) -> str | None:
        """Return the commit that a stored build's frames link to."""
        raise NotImplementedError

    def handle(self, *, paths: list[Path], tag: list[str], **options: Any) -> None:
        try:
            metadata = clean_metadata(options, tag)
            self.commit = clean_commit(options["commit"])
        except ValidationError as error:
            raise CommandError(error.messages[0]) from None
        except CommitError as error:
            raise CommandError(str(error)) from None
        if options["source_prefix"] and not options["sources"]:
            raise CommandError("--source-prefix needs --sources.")
        self.totals = Counter[str]()
        self.build_ids: set[str] = set()
        build_files = self.load_paths(paths, metadata, options["mapping_uuid"])
        if self.commit:
            self.print_earlier_commits()
        if options["sources"]:
            self.load_sources(build_files, options["sources"], options["source_prefix"])
        self.print_totals(with_sources=bool(options["sources"] or self.totals["sources"]))
        if self.totals["refused"]:
            raise CommandError(f"{plural(self.totals['refused'], 'file')} could not be used.")
        if not self.totals.total() and not self.build_ids:
            raise CommandError("Found no crash and no build.")

    def load_paths(self, paths: list[Path], metadata: Metadata, uuid: UUID | None) -> list[Path]:
        """Load all files, and return those of builds that were not refused."""
        named, build_files = set(paths), []
        with progress_bar() as bar:
            files = list(chain.from_iterable(map(files_under, paths)))
            self.names = mapping_names(files, uuid)
            looked_at = bar.track(files, description="Looking")
            is_builds = {file: file in self.names or is_file_of_builds(file) for file in looked_at}
            builds = [file for file in files if is_builds[file]]
            reports = [file for file in files if not is_builds[file] and may_be_report(file, named)]
            # Builds go first, so that crashes are grouped by their names from the start.
            for file in bar.track([*builds, *reports], description="Loading"):
                if file not in named and BUGREPORT_TRACE.search(file.absolute().as_posix()):
                    outcome = Outcome(refusal=BUGREPORT_ANR)
                else:
                    outcome = self.load(file, is_builds[file], metadata)
                # A folder may hold other things, but a file that was named should count.
                self.record(str(file), outcome, is_needed=file in named or is_builds[file])
                if is_builds[file] and not outcome.refusal:
                    build_files.append(file)
        return build_files

    def load_sources(self, files: list[Path], folders: list[Path], prefixes: list[str]) -> None:
        """Load a source bundle for each build in these files."""
        loader = SourceLoader(self, folders, prefixes, self.stored_sources)
        with progress_bar() as bar, tempfile.TemporaryDirectory(prefix="crashboard-") as folder:
            bundle = Path(folder, "bundle")
            for build in bar.track(loader.builds_in(files), description="Sources"):
                if loader.write_bundle(build, bundle):
                    self.names[bundle] = f"Sources of {build.label}"
                    outcome = self.load(bundle, is_builds=True, metadata={})
                    self.record(self.names[bundle], outcome, is_needed=True)
        self.totals["known_sources"] = loader.known

    def load(self, file: Path, is_builds: bool, metadata: Metadata) -> Outcome:
        try:
            if is_builds:
                name = self.names.get(file, file.name)
                return self.load_builds(file, name, metadata.get("app_version", ""))
            return self.load_report(file, metadata)
        except OSError as error:
            return Outcome(refusal=f"{error.strerror}.")

    def record(self, name: str, outcome: Outcome, *, is_needed: bool) -> None:
        """Count what a file gave, and print its problems."""
        self.totals.update(crashes=outcome.crashes, known=outcome.is_known, sources=outcome.sources)
        self.build_ids.update(build["build_id"] for build in outcome.builds)
        if outcome.refusal:
            self.totals["refused"] += is_needed
            self.stderr.write(escaped(f"{name}: {outcome.refusal}"))
        for member in outcome.skipped:
            self.stdout.write(escaped(f"{name}: skipped {member['name']}: {member['reason']}"))

    def print_earlier_commits(self) -> None:
        """Whoever uploads again to correct a commit must learn that this does not."""
        linked = Counter(map(self.linked_commit, self.build_ids))
        for commit, count in linked.items():
            if commit and not is_listed(self.commit, [commit]):
                self.stdout.write(
                    f"{plural(count, 'build')} came with the commit {commit} before, and links "
                    "stay there. If that one is wrong, take it off on the Builds page."
                )

    def print_totals(self, *, with_sources: bool) -> None:
        totals = self.totals
        self.stdout.write(
            f"Loaded {plural(totals['crashes'], 'crash', 'crashes')} and "
            f"{plural(len(self.build_ids), 'build')}; "
            f"{plural(totals['known'], 'file')} already there."
        )
        if with_sources:
            self.stdout.write(
                f"Loaded {plural(totals['sources'], 'source file')}; "
                f"{totals['known_sources']:,} already there."
            )
