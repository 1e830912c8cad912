"""Finding the trace of each uploaded stack, and analysing those with none. This needs no lock."""

import logging
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ingest.grouping.trace_hash import refines_old_hash
from ingest.issues.matches.second_stage import SecondStage
from ingest.issues.regroup import find_signatures
from ingest.models import Project, Upload
from ingest.traces.analyse import Analysis, analyse
from ingest.uploads.read import UploadedCrash, in_order_of_arrival
from symbols.base.batches import chunked
from symbols.base.errors import OutageError
from symbols.builds.catalog import StoredCatalog

logger = logging.getLogger(__name__)

#: By trace hash.
Analyses = Mapping[str, Analysis]


class TraceRef(NamedTuple):
    """What a crash needs to know of its trace."""

    trace_id: int
    issue_id: int


def find_traces(project: Project, trace_hashes: Iterable[str]) -> dict[str, TraceRef]:
    found = {}
    for chunk in chunked(trace_hashes):
        traces = project.traces.filter(digest__in=chunk, signature__issue__is_deleted=False)
        rows = traces.values_list("digest", "pk", "signature__issue")
        for trace_hash, pk, issue_id in rows:
            found[trace_hash] = TraceRef(pk, issue_id)
    return found


def keep_to_old_traces(project: Project, uploaded: list[UploadedCrash]) -> None:
    """Send recurrences to the traces that release 0.1.0 stored for them, under a coarser hash.

    They then stay in their issue, with the builds that people chose. `reprocess` ends this.
    """
    old_hashes = {each: each.old_trace_hash for each in uploaded if refines_old_hash(each.crash)}
    has_old_hash: dict[str, bool] = {}
    for chunk in chunked({*old_hashes.values(), *(each.trace_hash for each in old_hashes)}):
        traces = project.traces.filter(digest__in=chunk, signature__issue__is_deleted=False)
        has_old_hash.update(traces.values_list("digest", "has_old_hash"))
    for each, old_hash in old_hashes.items():
        if each.trace_hash not in has_old_hash and has_old_hash.get(old_hash):
            each.trace_hash = old_hash


def first_of_each_stack(uploaded: Iterable[UploadedCrash]) -> dict[str, UploadedCrash]:
    firsts: dict[str, UploadedCrash] = {}
    for each in uploaded:
        firsts.setdefault(each.trace_hash, each)
    return firsts


def analyse_new_stacks(
    project: Project, crashes: list[UploadedCrash], catalog: StoredCatalog
) -> tuple[dict[str, Analysis], set[Upload]]:
    """Resolve and sign each stack that the project has not seen before.

    Also return the uploads that have to wait, because an index that they need cannot be fetched.
    """
    # They are stored in this order. In any other, the second stage would run again under the lock.
    samples = first_of_each_stack(in_order_of_arrival(crashes))
    known = find_traces(project, samples)
    analyses, unresolved = {}, set()
    for trace_hash, sample in samples.items():
        if trace_hash in known:
            continue
        try:
            analyses[trace_hash] = analyse(sample.crash, project, catalog)
        except OutageError as error:
            logger.warning("An upload waits for an outage to end: %s", error)
            unresolved.add(trace_hash)
    _match_in_advance(project, analyses, catalog)
    return analyses, {crash.upload for crash in crashes if crash.trace_hash in unresolved}


def _match_in_advance(project: Project, analyses: Analyses, catalog: StoredCatalog) -> None:
    """Do the slow part of the second stage for the signatures that look new, without the lock."""
    firsts: dict[str, Analysis] = {}
    for analysis in analyses.values():
        firsts.setdefault(analysis.signature.key, analysis)
    known = find_signatures(project, firsts)
    if new := [analysis for key, analysis in firsts.items() if key not in known]:
        stage = SecondStage(catalog)
        stage.decide(project, [analysis.outline for analysis in new])
        for analysis in new:
            analysis.second_stage = stage
