"""Which split a trace belongs in, given its key and its variant."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ingest.grouping import ComputedSignature
from ingest.models import Issue, Project, Signature, Split, Trace
from symbols.base.batches import chunked


class Routes:
    """The splits that were made of some variants."""

    def __init__(self, project: Project, variant_ids: Iterable[int]) -> None:
        #: Of the signatures that `signature_for` gave in place of the usual one. They may be new.
        self.chosen_ids: set[int] = set()
        self._splits: dict[int | None, list[Split]] = defaultdict(list)
        in_force = project.splits.in_force()
        for ids in chunked(set(variant_ids)):
            pairs = list(in_force.filter(variants__in=ids).values_list("pk", "variants"))
            splits = in_force.select_related("issue", "source").in_bulk([pk for pk, _ in pairs])
            for pk, variant_id in sorted(pairs):
                if pk in splits:  # A preview has no lock, so it may just have been undone.
                    self._splits[variant_id].append(splits[pk])

    def is_split(self, variant_id: int | None) -> bool:
        return variant_id in self._splits

    def split_for(self, key: str, variant_id: int | None, issue: Issue | None) -> Split | None:
        """Take the issue that the trace would otherwise be in, if there is one yet."""
        found = None
        for split in self._splits.get(variant_id, []):  # A later one may split an earlier.
            source = split.live_source
            is_its_source = source is not None and source.survivor() == issue
            if is_its_source or split.signatures.filter(separated_from=key).exists():
                found, issue = split, split.issue.survivor()
        return found

    def issue_for(
        self, key: str, variant_id: int | None, signature: Signature | None
    ) -> Issue | None:
        """Take what `find_signatures` has for a new trace's key, and say where the trace goes."""
        issue = _before_splits(signature)
        split = self.split_for(key, variant_id, issue)
        return split.issue.survivor() if split else issue

    def signature_for(
        self, signed: ComputedSignature, variant_id: int, signature: Signature | None
    ) -> Signature:
        """Take what `find_signatures` has for a new trace's key, and return the trace's own."""
        if signature and not signature.split_id and not self.is_split(variant_id):
            return signature
        issue = _before_splits(signature)
        if split := self.split_for(signed.key, variant_id, issue):
            signature = signature_within(split, signed, split.issue)
        elif signature and signature.split_id and issue:
            signature = signature_within(None, signed, issue)
        assert signature  # A key with neither a signature nor a split has been given an issue.
        self.chosen_ids.add(signature.pk)
        return signature


def signature_within(
    split: Split | None, like: ComputedSignature | Signature, home: Issue
) -> Signature:
    """Find or create the signature for a key in a split, or else outside all splits."""
    signed_key = like.signed_key if isinstance(like, Signature) else like.key
    key = split.key_for(signed_key) if split else home.separate_keys.get(signed_key, signed_key)
    signature, _ = Signature.objects.get_or_create(
        project_id=home.project_id,
        key=key,
        defaults={
            "issue": home.survivor(),
            "home": home,
            "split": split,
            "separated_from": "" if key == signed_key else signed_key,
            "title": like.title,
            "weak": like.weak,
            "provisional": like.provisional,
        },
    )
    return signature


def splits_after_regrouping(
    project: Project, signed: Mapping[int, ComputedSignature]
) -> dict[int, Split]:
    """Say which split each trace with a new key is to be in, if any. Both are by trace id."""
    splits = project.splits.in_force().in_bulk()
    if not splits:
        return {}
    rows = Trace.objects.filter(pk__in=signed).select_related("signature__home", "home")
    traces = list(rows.only("variant", "signature", "home"))
    routes = Routes(project, [trace.variant_id for trace in traces if trace.variant_id])
    found = {}
    for trace in traces:
        key, signature = signed[trace.pk].key, trace.signature
        if key == signature.signed_key:
            continue
        # An issue that only regrouping brought into a split may leave it as it came.
        goes_back = key in (trace.home or signature.home).former_keys
        if signature.split_id in splits and not goes_back:
            found[trace.pk] = splits[signature.split_id]
        elif split := _arriving_in(project, routes, trace, key):
            found[trace.pk] = split
    return found


def _arriving_in(project: Project, routes: Routes, trace: Trace, key: str) -> Split | None:
    """The source's own traces are left to `moves`, or they would join it to the new issue."""
    shared = project.issues.filter(signatures__key=key).first()
    split = routes.split_for(key, trace.variant_id, shared)
    for source in _sources(split):
        if source.survivor().pk == trace.signature.issue_id:
            return None
    return split


def _sources(split: Split | None) -> list[Issue]:
    """Return the issue that a split was made of, then the one that this was split from, and on."""
    sources = []
    while split and split.live_source:
        sources.append(split.live_source)
        split = split.parent
    return sources


def _before_splits(signature: Signature | None) -> Issue | None:
    """Where only a split has a key, the other sites with that key still belong to its source."""
    if not signature:
        return None
    sources = _sources(signature.split)
    return sources[-1].survivor() if sources else signature.issue
