"""The sections about a whole issue: what people decided, where it happens, and whose bug it is."""

from collections.abc import Iterator, Sequence

from crashboard.brief.crash_sections import utc
from crashboard.brief.document import Line, Section, more, top_first, wrapped
from crashboard.brief.masking import masked, without_message
from crashboard.devices.labels import device_label
from crashboard.devices.names import device_names
from crashboard.display.numbers import percent
from crashboard.display.wording import plural
from crashboard.stats.issue_facets import TITLES, IssueFacets
from crashboard.stats.standout import Facet
from crashboard.upstream import filings
from crashboard.upstream.issue_owners import owners_of
from ingest.issues.matches import queries
from ingest.issues.variants import listing
from ingest.models import Activity, Issue, Trace
from ingest.releases.first_seen import first_release
from ingest.releases.order import Release

#: How many variants, joins, filings, comments and values of a facet are listed.
MAX_LISTED = 5
MAX_VARIANT_RELEASES = 3


def summary(issue: Issue, releases: Sequence[Release]) -> Section:
    texts = [f"Status: {_status(issue)}"]
    if issue.regressed_at:
        texts.append(f"Regressed: {utc(issue.regressed_at)}, after it had been resolved")
    if issue.assignee:
        texts.append(f"Assignee: {masked(str(issue.assignee))}")
    texts.append(f"Seen: {_counts(issue)}")
    if issue.first_seen and issue.last_seen:
        texts.append(f"First seen: {utc(issue.first_seen)}")
        texts.append(f"Last seen: {utc(issue.last_seen)}")
    if first := first_release(issue, releases):
        texts.append(f"First release: {first.version}{'' if first.is_certain else ' or later'}")
    if issue.trace and issue.trace.signature.weak:
        texts.append("Grouping: weak, so these crashes may have different causes")
    return Section("Issue", top_first(texts), weight=4)


def variants(issue: Issue, shown: Trace | None) -> Section:
    found = listing.variants_of(issue)
    listed = found[:MAX_LISTED] if len(found) > 1 else []
    if listed:
        listing.describe(issue, listed)
    texts = []
    for variant in listed:
        text = f"{plural(variant.count, 'crash', 'crashes')}: {without_message(variant.title)}"
        if variant.releases:
            rest = more(len(variant.releases) - MAX_VARIANT_RELEASES)
            text += f", in {', '.join([*variant.releases[:MAX_VARIANT_RELEASES], *rest])}"
        if shown and shown.variant_id == variant.id:
            text += " (the stack above)"
        elif variant.sample_crash:
            text += f" (crash {variant.sample_crash})"
        texts.append(text)
    note = "The places where it crashes. A brief with `?crash=ID` shows that crash's stack."
    return Section("Variants", top_first(texts + more(len(found) - MAX_LISTED)), 2, note)


def standing_out(issue: Issue, facets: IssueFacets) -> Section:
    labels = _labels(issue, [(excess.key, excess.value) for excess in facets.excesses])
    texts = []
    for excess in facets.excesses:
        unit = f"{excess.os_name} {facets.samples.unit}".strip()
        texts.append(
            f"{TITLES[excess.key]} {labels[excess.key, excess.value]}: "
            f"{percent(excess.share)} of its {unit} ({excess.count:,} of {excess.total:,}), "
            f"against {percent(excess.other_share)} of the project's others"
        )
    return Section("What stands out", top_first(texts), weight=2)


def shares(issue: Issue, facets: IssueFacets) -> Section:
    """Of a single crash, they would only repeat its facts."""
    counts = facets.crashes.counts if issue.count > 1 else {}
    commonest = sorted(counts, key=lambda facet: (-counts[facet], facet))
    texts = []
    for key in ("os_version", "device", "arch"):
        of_key = [facet for facet in commonest if facet[0] == key]
        labels = _labels(issue, of_key[:MAX_LISTED])
        parts = [f"{label} {percent(counts[f] / issue.count)}" for f, label in labels.items()]
        if parts:
            texts.append(f"{TITLES[key]}: {', '.join(parts + more(len(of_key) - MAX_LISTED))}")
    return Section("Share of crashes", top_first(texts))


def joins(issue: Issue) -> Section:
    matches = queries.with_issues(queries.joins_of(issue))
    lines = []
    for match in matches.reverse()[:MAX_LISTED]:
        lines.append(Line(f"{match.issue.short_id} {without_message(match.issue.title)}"))
        lines.append(Line(f"  {masked(match.reason)}", rank=1))
    if lines:
        lines += top_first(more(matches.count() - MAX_LISTED))
    note = "These have other signatures, and count here because their stacks match."
    return Section("Joined as the same bug", lines, note=note)


def upstream(issue: Issue) -> Section:
    owners = owners_of(issue)
    texts = [f"Owner: {owner.name}. {masked(owner.reason)}" for owner in owners[:1]]
    texts += _filings(issue)
    if owners[1:]:
        texts.append(f"Also in the stack: {', '.join(owner.name for owner in owners[1:])}")
    return Section("Owner and upstream state", top_first(texts), weight=3)


def comments(issue: Issue) -> Section:
    written = issue.history().filter(kind=Activity.Kind.COMMENT)
    lines = []
    for comment in written.reverse()[:MAX_LISTED]:
        author = f" {masked(str(comment.actor))}" if comment.actor else ""
        first, *rest = wrapped(f"{utc(comment.created_at)}{author}: {masked(comment.text)}")
        lines += [Line(first), *(Line(f"  {line}", rank=1) for line in rest)]
    if lines:
        lines += top_first(more(written.count() - MAX_LISTED))
    return Section("Comments, newest first", lines)


def _status(issue: Issue) -> str:
    if issue.status == Issue.Status.RESOLVED and issue.resolved_in:
        return f"resolved, fixed in {issue.resolved_in}"
    return issue.status


def _counts(issue: Issue) -> str:
    text = plural(issue.count, "crash", "crashes")
    if issue.installs:
        about = "" if issue.installs_are_exact else "about "
        text += f" on {about}{plural(issue.installs, 'installation')}"
    return f"{text}, in a crash loop" if issue.is_crash_loop else text


def _labels(issue: Issue, facets: Sequence[Facet]) -> dict[Facet, str]:
    names = device_names([value for key, value in facets if key == "device"], issue.project_id)
    labels = {}
    for key, value in facets:
        label = device_label(value, names[value]) if key == "device" else value
        labels[key, value] = masked(label) if key in ("device", "tag") else label
    return labels


def _filings(issue: Issue) -> Iterator[str]:
    filed = list(issue.filings.reverse()[:MAX_LISTED])
    if not filed:
        yield "Filed: no report is recorded"
        return
    late_crashes = {found.filing.pk: found.os_versions for found in filings.past_fix(issue)}
    for filing in filed:
        fix = f", fix in {filing.fixed_in}" if filing.fixed_in else ""
        yield f"Filed: {filing.reference} ({filing.state}{fix})"
        if late := late_crashes.get(filing.pk):
            yield f"  Yet it crashes on {', '.join(f'{os.label} ({os.count:,})' for os in late)}"
        if filing.workaround:
            yield f"  Workaround: {masked(filing.workaround)}"
    yield from more(issue.filings.count() - MAX_LISTED)
