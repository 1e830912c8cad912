"""Why a frame has no name, and what to upload."""

from collections.abc import Sequence

from symbols.lookup.build_names import lookup_key
from symbols.lookup.image import Image
from symbols.lookup.match import Catalog, Module, Outcome

NO_MODULE = (
    "The address lies in no known library: a wild jump, a damaged stack or generated code. "
    "No upload can name it."
)
MANAGED_CODE = "This is Java, Kotlin or generated code, which no native build can name."
ONLY_THE_APK = (
    "The report names the APK, but not the library in it, and gives no build id. Link with "
    "-Wl,--build-id and a SONAME. Android 9 and older print neither."
)
NO_ADDRESS = "The report gives no address for this frame. Send the full report."
NO_LOAD_ADDRESS = (
    "The report does not say where {name} was loaded. Send it with its Binary Images section, "
    "or with the output of lldb's `image list`."
)
APPLE_SYSTEM = (
    "{name} is part of the OS. On a Mac that has debugged a device with this OS build, upload "
    "its folder from ~/Library/Developer/Xcode/iOS DeviceSupport. Apple removes most private names."
)
MACOS_SYSTEM = (
    "{name} is part of macOS. Extract it from the dyld shared cache of a Mac with this OS build, "
    "and upload it. Apple removes most private names."
)
ELF_SYSTEM = (
    "{name} is part of the OS or the device's drivers. Upload the copy from a device with the "
    "same OS build (on Android, with `adb pull`), or from its system image."
)
APPLE_FILES = "its dSYM, from the .xcarchive or the build's products"
ELF_FILES = "the unstripped library or native-debug-symbols.zip from the same build"
#: For the exports that it names, and for hints.
STRIPPED_HELPS = "For a vendor's library, even the stripped file from the {package} helps."
MAX_CANDIDATES_NAMED = 5


def unmatched(
    outcome: Outcome,
    module: Module,
    catalog: Catalog,
    *,
    is_apple: bool,
    is_system: bool,
    os_name: str | None = None,
) -> str:
    """Explain a module that matched no build."""
    name = module.name or "this binary"
    files = APPLE_FILES if is_apple else ELF_FILES
    if outcome is Outcome.AMBIGUOUS:
        return f"The report has no build id, and several builds of {name} fit it. Choose one."
    if outcome is Outcome.NEEDS_CODE:
        return (
            f"The report has no build id, and a debug file alone cannot confirm {name}. Upload "
            "the binary itself as well, or send a report that has the id (in lldb: `image list`)."
        )
    if outcome is Outcome.UNPROVEN:
        return (
            f"The report has no build id, and too few frames in {name} to confirm a stored build. "
            "Send a report that has the id (in lldb: `image list`)."
        )
    if is_system and os_name == "macOS":
        return MACOS_SYSTEM.format(name=name)
    if is_system:
        return (APPLE_SYSTEM if is_apple else ELF_SYSTEM).format(name=name)
    vendors = STRIPPED_HELPS.format(package="IPA" if is_apple else "APK")
    return f"{_what_to_upload(outcome, module, catalog, files)} {vendors}"


def _what_to_upload(outcome: Outcome, module: Module, catalog: Catalog, files: str) -> str:
    name = module.name or "this binary"
    if outcome is Outcome.MISMATCH:
        return (
            f"No stored build of {name} fits this stack. Upload the one that crashed, and {files}."
        )
    if not module.build_id:
        return f"No build of {name} is stored. Upload the binary that crashed, and {files}."
    key = lookup_key(module.name, None)
    has_other_builds = key and catalog.build_ids(key)
    others = " Other builds of that name are, but ids must match." if has_other_builds else ""
    return f"Build {module.build_id} of {name} is not stored.{others} Upload {files}."


def stripped(name: str | None, *, is_apple: bool) -> str:
    """Explain a module whose stored build leaves frames unnamed."""
    files = APPLE_FILES if is_apple else ELF_FILES
    return f"The stored copy of {name or 'this binary'} is stripped. Upload {files}."


def missing_mapping(build_id: str) -> str:
    return (
        "The R8 mapping of this build is not stored, so names may be obfuscated. Upload its "
        f"build/outputs/mapping/VARIANT/mapping.txt under the name {build_id}.txt, "
        "or let Sentry's Gradle plugin send it."
    )


def ambiguous_method(candidates: Sequence[str]) -> str:
    named = ", ".join(candidates[:MAX_CANDIDATES_NAMED])
    more = len(candidates) - MAX_CANDIDATES_NAMED
    return (
        f"The mapping gives this name to several methods, and no line tells which: {named}"
        f"{f' and {more} more' if more > 0 else ''}. Build with -keepattributes LineNumberTable."
    )


def debug_file_helps(image: Image, address: int, *, is_system: bool) -> bool:
    """Tell whether an upload could name an address that its build has no name for."""
    return image.is_code(address) and not is_system and not image.has_lines


def unnamed(image: Image, address: int, name: str | None, *, is_system: bool) -> str:
    """Explain an address that its build has no name for."""
    name = name or "this binary"
    if debug_file_helps(image, address, is_system=is_system):
        files = APPLE_FILES if image.format == "macho" else ELF_FILES
        return f"The stored copy of {name} is stripped of this function's name. Upload {files}."
    if not image.is_code(address):
        return f"The address lies outside the code of {name}, so the frame is probably not real."
    if is_system:
        return f"The stored copy of {name} has no name here: OS libraries keep few private ones."
    return (
        f"Even the debug information of {name} has no function here. It is a linker's stub, "
        "or code that was stripped before linking."
    )
