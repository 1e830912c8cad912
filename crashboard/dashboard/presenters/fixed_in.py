"""Warning that the app version in which an issue was resolved may not catch a regression."""

from ingest import versions
from ingest.models import Issue
from ingest.releases.libraries import crashing_library_in


def warning_for(issue: Issue) -> str:
    fixed_in = issue.resolved_in
    if not fixed_in:
        return ""
    if library := crashing_library_in(issue, fixed_in):
        return (
            f"{fixed_in} ships the very build of {library} that crashed. "
            "Unless the fix is outside that library, this version does not have it."
        )
    if not versions.is_comparable(fixed_in):
        return (
            f"“{fixed_in}” cannot be compared with other versions. Only a crash with exactly that "
            "app version will reopen this issue, and none from a later one."
        )
    seen = issue.facets.filter(key="app_version").values_list("value", flat=True)
    candidates = issue.releases.filter(is_certain=False).values_list("release", flat=True)
    if not any(versions.is_comparable(version) for version in (*seen, *candidates)):
        return (
            f"No crash of this issue has an app version that can be compared with {fixed_in}. "
            "More crashes like these will not reopen it."
        )
    if not versions.is_plain(fixed_in) and fixed_in not in seen:
        release = ".".join(str(number) for number in versions.version_key(fixed_in).release)
        return (
            f"“{fixed_in}” is not one version number. Crashes from app versions after {release} "
            "will reopen this issue."
        )
    return ""
