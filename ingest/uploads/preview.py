"""What uploads would become, without storing them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ingest import formats, grouping
from ingest.crash import Crash as ParsedCrash
from ingest.facts import Facts
from ingest.grouping.matching import outline_of
from ingest.issues.regroup import find_signatures
from ingest.issues.variant_routes import Routes
from ingest.issues.variants.naming import KnownVariants
from ingest.models import Crash, Issue, Project, Signature, Upload
from ingest.resolution import resolve
from ingest.uploads.listings import files_to_list
from ingest.uploads.preview_matches import MatchPreview, NewSignature, preview_matches
from ingest.uploads.read import Contents, UploadedCrash
from ingest.uploads.repeats import Original, find_repeats
from ingest.uploads.sender_facts import (
    Suggestion,
    fitted_to,
    is_confirmed,
    stated_facts,
    suggestion_for,
)
from ingest.uploads.stacks import find_traces
from ingest.uploads.store import facts_with_copies, is_better_copy
from symbols.builds.catalog import StoredCatalog

#: What `read_upload` returned for each upload.
Readings = Mapping[Upload, tuple[list[UploadedCrash], Contents]]


@dataclass
class CrashPreview:
    uploaded: UploadedCrash
    #: Resolved, with the facts that it will have.
    crash: ParsedCrash
    stack: grouping.SignedStack
    #: The issue that it would be in.
    issue: Issue | None
    #: If there is none yet: an earlier crash of this preview that starts the same issue.
    starts_issue_with: UploadedCrash | None = None
    #: If its signature is new: why it joins that issue, or which one it would be suggested for.
    match: MatchPreview | None = None
    #: What it repeats: a stored crash, or another one of this preview.
    stored: Crash | None = None
    copy_of: UploadedCrash | None = None
    #: It gives the stored crash facts or frames that this lacks.
    improves_stored: bool = False
    #: It was sent with facts that contradict those of the stored crash, which stay.
    differs_from_stored: bool = False
    #: The version to offer, or that was confirmed.
    suggestion: Suggestion | None = None
    is_confirmed: bool = False

    @property
    def signature(self) -> grouping.ComputedSignature:
        return self.stack.signature


@dataclass
class Counts:
    """How many crashes would be counted, and how many would not, being repeats."""

    new: int = 0
    repeats: int = 0

    @property
    def total(self) -> int:
        return self.new + self.repeats


@dataclass
class UploadPreview:
    first_crashes: list[CrashPreview]
    counts: Counts
    #: Why there is no crash.
    detail: str
    #: The files of an archive.
    files: list[tuple[formats.FileReading, Counts]] = field(default_factory=list)
    #: How many more files it has, none of which holds a crash.
    unlisted: int = 0

    def count_all_as_repeats(self) -> None:
        for counts in (self.counts, *(counts for _, counts in self.files)):
            counts.new, counts.repeats = 0, counts.total


def preview_uploads(
    project: Project, readings: Readings, limit: int
) -> dict[Upload, UploadPreview]:
    """Show uploads that are saved together, each with its first `limit` crashes in full."""
    everything = [each for uploaded, _ in readings.values() for each in uploaded]
    previewer = _Previewer(project, find_repeats(project, everything).repeats)
    previews = {}
    for upload, (uploaded, contents) in readings.items():
        listed = files_to_list(contents.files)
        previews[upload] = UploadPreview(
            first_crashes=[previewer.crash(each) for each in uploaded[:limit]],
            counts=previewer.counts(uploaded),
            detail=contents.detail,
            files=[(file, previewer.counts_of_file(file, uploaded)) for file in listed],
            unlisted=len(contents.files) - len(listed),
        )
    previewer.add_matches([each for shown in previews.values() for each in shown.first_crashes])
    return previews


class _Previewer:
    def __init__(self, project: Project, repeats: dict[UploadedCrash, Original]) -> None:
        self.project, self.repeats = project, repeats
        self.catalog = StoredCatalog()
        self.has_splits = project.splits.exists()
        #: By signature key.
        self.new_signatures: dict[str, NewSignature] = {}

    def counts(self, uploaded: list[UploadedCrash]) -> Counts:
        repeats = sum(each in self.repeats for each in uploaded)
        return Counts(len(uploaded) - repeats, repeats)

    def counts_of_file(self, file: formats.FileReading, uploaded: list[UploadedCrash]) -> Counts:
        held = [uploaded[position] for position in file.positions]
        new = sum(each.file_name == file.name and each not in self.repeats for each in held)
        return Counts(new, len(held) - new)

    def crash(self, each: UploadedCrash) -> CrashPreview:
        resolved = resolve(each.crash, self.catalog)
        stack = grouping.sign_stack(resolved, self.project.rules)
        issue = self._issue_for(each, stack)
        preview = CrashPreview(each, resolved, stack, issue)
        original = self.repeats.get(each, each)
        if isinstance(original, int):
            facts = self._compare_with_stored(preview, original)
        else:
            facts = original.facts
            for copy in self._copies_of(original):
                facts = facts.filled_from(copy.facts)
            if original is not each:
                preview.copy_of = original
            elif not issue:
                self._add_new_signature(preview)
        preview.crash = facts.applied_to(resolved)
        _add_suggestion(preview, facts)
        return preview

    def _issue_for(self, each: UploadedCrash, stack: grouping.SignedStack) -> Issue | None:
        if known := find_traces(self.project, [each.trace_hash]).get(each.trace_hash):
            return self.project.issues.filter(pk=known.issue_id).first()
        key = stack.signature.key
        return self._after_splits(stack, find_signatures(self.project, [key]).get(key))

    def _after_splits(
        self, stack: grouping.SignedStack, signature: Signature | None
    ) -> Issue | None:
        if not self.has_splits:
            return signature.issue if signature else None
        site = grouping.site_of(stack)
        variant = KnownVariants(self.project, [site]).find(site)
        routes = Routes(self.project, [variant.pk] if variant else [])
        return routes.issue_for(stack.signature.key, variant.pk if variant else None, signature)

    def add_matches(self, previews: list[CrashPreview]) -> None:
        matches = preview_matches(self.project, self.new_signatures, self.catalog)
        for preview in previews:
            match = matches.get(preview.signature.key)
            if not match or preview.issue:
                continue
            preview.match = match
            if match.joins:
                preview.starts_issue_with = match.earlier
            if match.joins and match.issue:
                joined = Signature(issue=match.issue)
                preview.issue = self._after_splits(preview.stack, joined)

    def _add_new_signature(self, preview: CrashPreview) -> None:
        key = preview.signature.key
        if key in self.new_signatures:
            preview.starts_issue_with = self.new_signatures[key].first_crash
        else:
            outline = outline_of(preview.stack)
            self.new_signatures[key] = NewSignature(preview.uploaded, outline)

    def _compare_with_stored(self, preview: CrashPreview, crash_id: int) -> Facts:
        """Return the facts that the stored crash will have."""
        own = preview.uploaded.facts
        stored = Crash.objects.with_facts().filter(pk=crash_id).first()
        if not stored:  # It was deleted a moment ago.
            return own
        preview.stored, preview.issue = stored, stored.signature.issue
        facts = facts_with_copies(stored, self._copies_of(crash_id))
        is_better = is_better_copy(preview.uploaded, stored)
        if is_better:
            facts = own.filled_from(facts).corrected(stored.corrections)
        preview.improves_stored = is_better or facts != stored.facts
        preview.differs_from_stored = not set(own.facets()) <= set(facts.facets())
        return facts

    def _copies_of(self, original: Original) -> list[UploadedCrash]:
        return [copy for copy, its_original in self.repeats.items() if its_original == original]


def _add_suggestion(preview: CrashPreview, facts: Facts) -> None:
    """Offer a version unless the crash has it anyway, or confirming it would change nothing."""
    each = preview.uploaded
    suggestion = suggestion_for(each.crash, each.file_name)
    if not suggestion:
        return
    preview.is_confirmed = is_confirmed(suggestion, each.upload.metadata)
    is_settled = bool(
        (preview.stored and preview.stored.facts.os_version)
        or (preview.copy_of and preview.copy_of.facts.os_version)
    )
    suggested = fitted_to(each.crash, stated_facts({"os_version": suggestion.os_version}))
    has_it = suggested.version_label == facts.version_label
    # A choice that another copy's version overrides must not be shown as if it held.
    is_shown = has_it if preview.is_confirmed else not (is_settled or has_it)
    if is_shown:
        preview.suggestion = suggestion
