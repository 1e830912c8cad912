"""The limits on an uploaded report, as the settings give them."""

from django.conf import settings

from ingest.formats import ReportLimits


def configured_report_limits() -> ReportLimits:
    return ReportLimits(
        max_bytes=settings.CRASHBOARD_MAX_UPLOAD_BYTES,
        max_members=settings.CRASHBOARD_MAX_ARCHIVE_MEMBERS,
        max_json_depth=settings.CRASHBOARD_MAX_JSON_DEPTH,
        max_crashes=settings.CRASHBOARD_MAX_CRASHES_PER_FILE,
        max_frames=settings.CRASHBOARD_MAX_FRAMES,
    )
