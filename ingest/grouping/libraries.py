"""Tell the operating system's libraries from the app's."""

import tomllib
from functools import lru_cache
from pathlib import Path

from ingest.crash import Frame, Language
from ingest.grouping.text.globs import Globs

_DATA = tomllib.loads(Path(__file__).with_name("libraries.toml").read_text(encoding="utf-8"))
_APP_PATHS = Globs(_DATA["app_paths"])
_SYSTEM_PATHS = Globs(_DATA["system_paths"])
_PACKAGE_PATHS = Globs(_DATA["package_paths"])
_SYSTEM_MODULES = Globs(_DATA["system_modules"])
_SYSTEM_CLASSES = Globs(_DATA["system_classes"])
_APP_CLASSES = Globs(_DATA["app_classes"])
_GPU_DRIVERS = Globs(_DATA["gpu_drivers"])
_DRIVERS = Globs(_DATA["gpu_drivers"] + _DATA["npu_drivers"])


def is_system(frame: Frame) -> bool:
    """Whether the frame is in a library of the OS or of the device's maker."""
    if frame.language is Language.JAVA:
        return frame.function in _SYSTEM_CLASSES and frame.function not in _APP_CLASSES
    return _is_system(frame.module, frame.path)


def is_driver(frame: Frame) -> bool:
    """Whether the frame is in the device's driver for a GPU, NPU or DSP, and not an app's copy."""
    return _is_driver(frame.module) and is_system(frame)


def is_gpu_driver(module: str | None) -> bool:
    return module in _GPU_DRIVERS


@lru_cache(maxsize=4_096)
def _is_system(module: str | None, path: str | None) -> bool:
    if path in _SYSTEM_PATHS and path not in _PACKAGE_PATHS:
        return True
    return path not in _APP_PATHS and (module in _SYSTEM_MODULES or _is_driver(module))


@lru_cache(maxsize=4_096)
def _is_driver(module: str | None) -> bool:
    return module in _DRIVERS
