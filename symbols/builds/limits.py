"""The limits on an upload of builds, as the settings give them."""

from django.conf import settings

from symbols.binaries.limits import BuildLimits


def configured_build_limits() -> BuildLimits:
    return BuildLimits(
        unpacked_bytes=settings.CRASHBOARD_MAX_UNPACKED_BYTES,
        archive_members=settings.CRASHBOARD_MAX_ARCHIVE_MEMBERS,
        index_seconds=settings.CRASHBOARD_MAX_INDEX_SECONDS,
        index_memory_bytes=settings.CRASHBOARD_MAX_INDEX_MEMORY_BYTES,
        source_file_bytes=settings.CRASHBOARD_MAX_SOURCE_FILE_BYTES,
        source_bundle_bytes=settings.CRASHBOARD_MAX_SOURCE_BUNDLE_BYTES,
    )
