"""The stacks in a MetricKit call tree.

A crash's tree has a chain for each thread, whose root is the top frame. A hang's merges many
samples of the main thread: its root is where the thread began, and it branches into callees.
"""

from ingest.crash import Crash, Frame, Kind, Thread
from ingest.formats.fields.frames import hex_id
from ingest.formats.fields.threads import thread_title
from ingest.formats.unwrap.embedded_json import Node

#: No offset is this large, and no 64-bit image is loaded lower.
LOWEST_LOAD_ADDRESS = 1 << 32
#: The main thread begins in one of these.
LOADERS = ("dyld", "libdyld.dylib")


def set_stacks(crash: Crash, tree: Node) -> None:
    names = {hex_id(binary["uuid"].text): binary["name"].text for binary in tree["binaryInfo"]}
    stacks = _stacks(tree)
    blamed = _blamed_thread(crash, stacks)
    for number, stack in enumerate(stacks):
        frames = [_frame(entry, names) for entry in _heaviest_path(stack)]
        if crash.kind is Kind.HANG and not _ends_in_the_loader(frames):
            frames.reverse()
        if number == blamed:
            crash.frames = frames
        elif frames:
            crash.threads.append(Thread(thread_title(number, None), frames))


def is_sampled(tree: Node) -> bool:
    roots = [root for stack in _stacks(tree) for root in _roots(stack)]
    return tree["callStackPerThread"].value is False or any(_samples(root) > 1 for root in roots)


def is_of_a_crash(tree: Node) -> bool:
    """Whether a tree shows one moment, and blames a thread."""
    return not is_sampled(tree) and any(stack["threadAttributed"] for stack in _stacks(tree))


def _blamed_thread(crash: Crash, stacks: list[Node]) -> int | None:
    """The main thread is listed first."""
    if crash.termination and crash.termination.is_watchdog:
        return 0
    for number, stack in enumerate(stacks):
        if stack["threadAttributed"]:
            return number
    return 0 if len(stacks) == 1 or crash.kind is Kind.HANG else None


def _stacks(tree: Node) -> list[Node]:
    return list(tree["callStacks"] or tree["callStackThreads"])


def _roots(stack: Node) -> list[Node]:
    return list(stack["callStackRootFrames"] or stack["rootFrames"])


def _samples(entry: Node) -> int:
    return entry["sampleCount"].number or 0


def _heaviest_path(stack: Node) -> list[Node]:
    """Follow the branch that was sampled most often."""
    branches = _roots(stack)
    if not any(entry["subFrames"] or _samples(entry) > 1 for entry in branches):
        return branches  # Some libraries flatten the chain into a list.
    path = []
    while branches:
        path.append(max(branches, key=_samples))
        branches = list(path[-1]["subFrames"])
    return path


def _ends_in_the_loader(frames: list[Frame]) -> bool:
    """Tell a hang that is written top first, like a crash."""
    return bool(frames) and frames[-1].module in LOADERS and frames[0].module not in LOADERS


def _frame(entry: Node, names: dict[str | None, str | None]) -> Frame:
    address, offset = entry["address"].number, entry["offsetIntoBinaryTextSegment"].number
    if offset and offset >= LOWEST_LOAD_ADDRESS:  # before iOS 16, this field held the load address
        offset = address - offset if address and address >= offset else None
    build_id = hex_id(entry["binaryUUID"].text)
    return Frame(
        module=entry["binaryName"].text or (names.get(build_id) if build_id else None),
        build_id=build_id,
        address=address,
        image_offset=offset if build_id else None,
    )
