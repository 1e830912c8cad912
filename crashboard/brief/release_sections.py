"""What to check out: the builds in a brief's stack, the issue's releases, and their commits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from crashboard.brief.document import Line, Section, more, top_first
from crashboard.display.wording import plural
from crashboard.sources.links import SourceLinks, build_of
from ingest.crash import Crash, Frame, FrameStatus, Language
from ingest.grouping import is_system
from ingest.models import Issue, Project
from ingest.releases.order import Release
from symbols.binaries.ids import short_id
from symbols.models import EVERY_PROJECT, Build, BuildVersion

MAX_BUILDS = 8
MAX_RELEASES = 10
#: A release has a build of each library for each architecture.
MAX_RELEASE_BUILDS = 400


def builds(report: Crash, project: Project) -> Section:
    frames = _own_frames(report)
    links = SourceLinks(project, map(build_of, frames))
    by_build: dict[str, list[Frame]] = defaultdict(list)
    for frame in frames:
        if label := _build_label(frame):
            by_build[label].append(frame)
    lines = [Line(f"Repository: {links.repository.url}")] if links.repository else []
    for label, its_frames in list(by_build.items())[:MAX_BUILDS]:
        commit = links.commit(build_of(its_frames[0]))
        lines.append(Line(f"{label}, commit {commit}" if commit else label))
        if advice := _what_is_missing(its_frames):
            lines.append(Line(f"  {advice}", rank=1))
    lines += top_first(more(len(by_build) - MAX_BUILDS))
    return Section("Builds and commits", lines, weight=3, note=_doubt(frames, links))


def releases(issue: Issue, all_releases: Sequence[Release], report: Crash) -> Section:
    certain, possible = Counter[str](), Counter[str]()
    for name, is_certain, count in issue.releases.values_list("release", "is_certain", "count"):
        (certain if is_certain else possible)[name] += count
    newest_first = [release.version for release in reversed(all_releases)]
    affected = [name for name in newest_first if certain[name] or possible[name]]
    commits = _commits(affected[:MAX_RELEASES], report, issue.project)
    texts = []
    for name in affected[:MAX_RELEASES]:
        parts = [plural(certain[name], "crash", "crashes")] if certain[name] else []
        if possible[name]:
            parts.append(f"{possible[name]:,} that may be its own or another release's")
        texts.append(f"{name}: {', '.join([*parts, *commits[name]])}")
    texts += more(len(affected) - MAX_RELEASES)
    if affected and affected[0] != newest_first[0]:
        texts.insert(0, f"{newest_first[0]}: no crash so far (the project's newest release)")
    return Section("Releases", top_first(texts), weight=3)


def _doubt(frames: Sequence[Frame], links: SourceLinks) -> str:
    """Warn if no commit goes with the top line, whatever those of other libraries are."""
    top = next((frame for frame in frames if frame.line and not frame.language), None)
    if not top or links.commit(build_of(top)):
        return ""
    if build_of(top):
        cause = "Its build was uploaded without `--commit`, or not at all."
    else:
        cause = "The report states no build for it, as when a sanitizer or a debugger named it."
    return f"No commit is known for the app's top frame, so its line may have moved. {cause}"


def _own_frames(report: Crash) -> list[Frame]:
    frames = [*report.exception_frames, *report.frames]
    return [frame for frame in frames if not is_system(frame)]


def _build_label(frame: Frame) -> str:
    """Name a frame's build. One that has no id and lacks nothing is not worth a line."""
    build_id = build_of(frame)
    name = "R8 mapping" if frame.language is Language.JAVA else frame.module or "Unknown library"
    if build_id:
        return f"{name}: id {build_id}"
    return f"{name}: id unknown" if _what_is_missing([frame]) else ""


def _what_is_missing(frames: Sequence[Frame]) -> str:
    for frame in frames:
        is_missing = frame.status in (FrameStatus.MISSING_BUILD, FrameStatus.AMBIGUOUS)
        if frame.reason and (is_missing or frame.needs_debug_file):
            return frame.reason
    return ""


def _commits(names: Collection[str], report: Crash, project: Project) -> dict[str, list[str]]:
    """Say which commit each release built the stack's libraries from."""
    build_ids = filter(None, map(build_of, _own_frames(report)))
    libraries = Build.objects.filter(short_id__in=set(map(short_id, build_ids))).values("name")
    shipped = BuildVersion.objects.filter(
        release__in=names, build__name__in=libraries, project_id__in=[EVERY_PROJECT, project.pk]
    )
    rows = shipped.order_by("-since", "-pk").values_list(
        "release", "build__name", "build__build_id"
    )
    rows = rows[:MAX_RELEASE_BUILDS]
    links = SourceLinks(project, [build_id for _, _, build_id in rows])
    commits: dict[str, list[str]] = defaultdict(list)
    for release, library, build_id in rows:
        commit = links.commit(build_id)
        text = f"{library} from commit {commit}"
        if commit and text not in commits[release]:
            commits[release].append(text)
    return commits
