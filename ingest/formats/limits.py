"""How much of a file is read."""

from dataclasses import dataclass

#: Of a crash's log: its last lines, and the characters of each. SDKs keep 100 breadcrumbs.
MAX_LOG_LINES = 200
MAX_LOG_TEXT = 1_000


class LimitError(Exception):
    """A file is over a limit. The message names the setting that raises it."""


@dataclass(frozen=True, slots=True)
class ReportLimits:
    #: Also after decompression.
    max_bytes: int = 64 * 1024 * 1024
    max_members: int = 100_000
    #: MetricKit nests two levels for each frame.
    max_json_depth: int = 2_100
    max_crashes: int = 1_000
    #: For each stack. The rest are dropped with a note.
    max_frames: int = 512
    #: The caller needs only what is stored. A reader may then leave other threads without frames,
    #: and the log's lines blank. It still lists them all, since their numbers count.
    is_brief: bool = False

    @property
    def max_parts(self) -> int:
        """How many lines may be read, since each takes far more memory than its bytes."""
        return max(self.max_bytes // 128, 100_000)

    def too_many_parts(self) -> LimitError:
        return LimitError(
            "The file has too many lines or JSON values for the size limit "
            "(CRASHBOARD_MAX_UPLOAD_BYTES). Upload the part that holds the crash."
        )

    def too_large(self) -> LimitError:
        return LimitError(
            f"The file holds more than {self.max_bytes:,} bytes (CRASHBOARD_MAX_UPLOAD_BYTES)."
        )

    def too_many_members(self) -> LimitError:
        return LimitError(
            f"The archive has more than {self.max_members:,} members "
            "(CRASHBOARD_MAX_ARCHIVE_MEMBERS)."
        )

    def too_deep(self) -> LimitError:
        return LimitError(
            f"The JSON is nested more than {self.max_json_depth:,} levels deep "
            "(CRASHBOARD_MAX_JSON_DEPTH)."
        )

    def too_many_crashes(self) -> LimitError:
        return LimitError(
            f"The file holds more than {self.max_crashes:,} crashes "
            "(CRASHBOARD_MAX_CRASHES_PER_FILE). Upload it in parts."
        )
