"""Walking and resolving every thread of a report. The pipeline does only the crashed one."""

from collections.abc import Mapping
from types import MappingProxyType

from ingest.crash import Crash
from ingest.resolution import resolve
from ingest.unwinding import unwind
from ingest.uploads.limits import configured_report_limits
from symbols.lookup.match import Catalog


def resolve_all_threads(
    report: Crash, catalog: Catalog, chosen: Mapping[str, str] = MappingProxyType({})
) -> Crash:
    max_frames = configured_report_limits().max_frames
    walked = unwind(report, catalog, all_threads=True, max_frames=max_frames).crash
    return resolve(walked, catalog, chosen=chosen, all_threads=True)
