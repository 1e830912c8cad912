"""How much work one upload of builds may cause."""

from dataclasses import dataclass

from symbols.base.units import MB


@dataclass(frozen=True, slots=True)
class BuildLimits:
    """Each field is the setting CRASHBOARD_MAX_<FIELD>, by which refusals name it."""

    unpacked_bytes: int = 16_384 * MB
    archive_members: int = 100_000
    index_seconds: int = 600
    index_memory_bytes: int = 8192 * MB
    source_file_bytes: int = 32 * MB
    source_bundle_bytes: int = 512 * MB

    def describe(self, field: str) -> str:
        return f"CRASHBOARD_MAX_{field.upper()} ({getattr(self, field):,})"
