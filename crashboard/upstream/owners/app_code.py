"""The evidence that a frame is the app's own code."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from crashboard.upstream.owners import evidence, listed
from crashboard.upstream.owners.linked_modules import linked_name
from crashboard.upstream.owners.names import (
    Unit,
    as_java,
    dart_package,
    folder_of,
    function_of,
    is_dart_code,
    java_package,
    library_file,
    unit_of,
)
from crashboard.upstream.owners.packages import package_of
from crashboard.upstream.repository_paths import Prefix, in_repository
from ingest.crash import Crash, Frame, Language, Platform
from ingest.grouping import is_system
from ingest.grouping.calls import Call
from symbols.binaries.source_paths import is_absolute

# com.example.shop    com.example.shop:sync
_ANDROID_PROCESS = re.compile(r"(?P<package>[A-Za-z]\w*+(?:\.\w++)++)(?::|$)")
# /data/app/~~Zm9v==/com.example.shop-YmFy==/lib/arm64/libink.so    /data/data/com.example.shop/
_INSTALLED = re.compile(
    r"/data/(?:app(?:-lib)?/(?:~~[^/]*+/)?|data/|user/\d++/)(?P<package>\w++(?:\.\w++)++)[-/]"
)
# Shop.app/Shop    Shop.app/Contents/MacOS/Shop    Widget.appex/Widget
_EXECUTABLE = re.compile(r"\.app(?:ex)?/(?:Contents/MacOS/)?[^/.]++$")
#: After these, as in uk.co.example and io.github.example, the maker's name is still to come.
_SHARED_DOMAINS = {"ac", "co", "com", "github", "gitlab", "go", "ne", "net", "or", "org"}
#: Their libraries are in everybody's apps.
_PLATFORM_MAKERS = {"android", "google"}
_MAIN_LOOPS = ("UIApplicationMain", "NSApplicationMain")


class AppCode:
    """What one crash shows of its app: its files, and the packages of its maker."""

    def __init__(
        self,
        crash: Crash,
        calls: Sequence[Call],
        recorded: Collection[str],
        prefixes: Sequence[Prefix],
    ) -> None:
        self._recorded = recorded
        # A relative path may be of anybody's repository.
        self._checkouts = [prefix for prefix in prefixes if is_absolute(prefix.path)]
        self._files: set[str | None] = set()
        self._folders: set[str | None] = set()
        self._java_prefixes: set[str] = set()
        self._dart_packages: set[str | None] = set()
        self._modules: set[str | None] = set()
        self._learn_from_process(crash.process or "")
        named = [(call.frame, function_of(call)) for call in calls if not is_system(call.frame)]
        for frame, name in named:
            self._learn_from_frame(frame, name, has_process=bool(crash.process))
        for frame, name in named:
            if self.has_function(name):
                self._files.add(library_file(frame))
        if crash.platform is Platform.APPLE:
            self._files.add(_caller_of_main_loop(calls))
        for learned in (self._files, self._folders, self._dart_packages):
            learned.discard(None)

    def has_function(self, name: str | None) -> bool:
        """Whether it is a Java method or a JNI function in a package of the app's maker."""
        if not name or not self._java_prefixes:
            return False
        return as_java(name).startswith(tuple(self._java_prefixes))

    def has_folder(self, folder: str | None) -> bool:
        return folder in self._folders

    def was_recorded(self, unit: Unit | None) -> bool:
        return unit is not None and unit.name in self._recorded

    def holds(self, frame: Frame, name: str | None) -> bool:
        is_in_its_file = library_file(frame) in self._files or frame.module in evidence.APP_MODULES
        # Its file also holds the Swift packages and the crates that it depends on.
        if is_in_its_file and linked_name(frame) in (None, *self._modules):
            return True
        if self.has_function(name) or self.has_folder(folder_of(frame)) or is_dart_code(frame):
            return True
        if self._recorded and self.was_recorded(unit_of(frame, name)):
            return True
        if frame.language is Language.JAVASCRIPT:
            return True  # Like an executable, a bundle is the app's unless a path says otherwise.
        if dart_package(frame) in self._dart_packages or _is_entry_point(name):
            return True
        return bool(frame.file) and is_app_source(frame.file, has_module=bool(frame.module))

    def _learn_from_process(self, process: str) -> None:
        executable = process.rpartition("/")[2]
        if executable:
            self._files.add(executable)
        if android := _ANDROID_PROCESS.match(process):
            self._learn_package(android["package"])

    def _learn_from_frame(self, frame: Frame, name: str | None, has_process: bool) -> None:
        if frame.path and ".app" in frame.path and _EXECUTABLE.search(frame.path):
            self._files.add(frame.module)
        if frame.path and not has_process and (package := _installed_package(frame.path)):
            self._learn_package(package)
        if _is_entry_point(name) or (frame.file and self._is_own_source(frame.file)):
            self._files.add(library_file(frame))
            self._folders.add(folder_of(frame))
            self._dart_packages.add(dart_package(frame))
            self._modules.add(linked_name(frame))
            if package := java_package(name):
                self._java_prefixes.add(_maker_of(package))

    def _is_own_source(self, file: str) -> bool:
        if is_app_source(file, has_module=True):
            return True
        path = in_repository(file, self._checkouts) if self._checkouts else None
        if not path or package_of(file):
            return False
        return f"/{path}" not in evidence.FOREIGN_FOLDERS

    def _learn_package(self, package: str) -> None:
        self._java_prefixes.add(_maker_of(package))
        # Templates name the app's library and its Dart package after the app.
        app_name = package.rpartition(".")[2]
        self._files.add(f"lib{app_name}.so")
        self._dart_packages.add(app_name)


@lru_cache(maxsize=4_096)
def is_app_source(file: str, has_module: bool) -> bool:
    if package_of(file):
        return False
    was_built_here = file in evidence.HOME_FOLDERS and file not in evidence.FOREIGN_FOLDERS
    return file in evidence.APP_SOURCES or (was_built_here and not has_module)


@lru_cache(maxsize=8_192)
def _is_entry_point(name: str | None) -> bool:
    return name is not None and as_java(name) in evidence.ENTRY_POINTS


@lru_cache(maxsize=1_024)
def _installed_package(path: str) -> str | None:
    installed = _INSTALLED.search(path)
    # The WebView and Play services are loaded from folders of their own.
    return installed["package"] if installed and not listed.by_path(path) else None


def _maker_of(package: str) -> str:
    """Return the start of a Java package that only its maker uses, such as "com.example."."""
    words = package.split(".")
    if words[1] not in _PLATFORM_MAKERS:
        words = words[: 3 if words[1] in _SHARED_DOMAINS else 2]
    return ".".join(words) + "."


def _caller_of_main_loop(calls: Sequence[Call]) -> str | None:
    """Find the executable of a main thread's stack whose `main` has no name."""
    for index, call in enumerate(calls):
        if call.name in _MAIN_LOOPS or call.frame.module == "GraphicsServices":
            callers = (below.frame for below in calls[index:] if not is_system(below.frame))
            return next((frame.module for frame in callers), None)
    return None
