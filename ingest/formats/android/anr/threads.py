"""One thread of a trace: its heading, the lock that it waits for, and its frames."""

import re
from dataclasses import dataclass, field

from ingest.crash import Frame
from ingest.formats.android.anr.frames import java_frame, native_frame

HEADINGS = [
    re.compile(pattern)
    for pattern in (
        # "main" prio=5 tid=1 Blocked       from ART, and with no priority from Play Console
        r'[#* ]{0,9}+(?:"|(?=main"))(?P<name>.{0,200}?)" (?:daemon )?(?P<prio>prio=\d++ )?'
        r"tid=(?P<tid>\d{1,9}+)\b",
        # "RenderThread" prio=7 (not attached)
        r'"(?P<name>.{0,200}?)" (?:daemon )?(?P<prio>prio=\d++) \(not attached\)',
        # "RenderThread" sysTid=4123       from debuggerd
        r'"(?P<name>.{0,200}?)" sysTid=(?P<system_tid>\d{1,9}+)\b',
        # main (blocked):tid=1 systid=4100       from Crashlytics
        r"(?P<name>.{0,200}?) ?\([a-z_ ]{1,40}+\):? ?tid=(?P<tid>\d{1,9}+)"
        r" systid=(?P<system_tid>\d{1,9}+)\b",
    )
]
# | sysTid=4100 nice=-10 cgrp=top-app
SYSTEM_TID = re.compile(r"sysTid=(?P<tid>\d{1,9}+) nice=")
# - waiting to lock <0x0734e62f> (a com.example.Store) held by thread 50
# - waiting to lock <0x41a2b3c8> (a com.example.Store) held by tid=11 (Worker)       from Dalvik
AWAITED_LOCK = re.compile(
    r"waiting to lock [^()]{0,40}+(?:\((?:a )?(?P<type>[^()]{1,300}+)\) )?"
    r"held by (?:thread |tid=|threadid=)(?P<holder>\d{1,9}+)"
)
# | group="main" sCount=1     - locked <0x060ef26b>     kernel: futex_wait+0x113/0x22e
REMARK = re.compile(
    r"(?:group|state|stack|schedstat|held mutexes)=|(?:locked|waiting|sleeping) |kernel: "
    r"|\(no managed stack frames\)"
)
# This native synchronization routine is blocking the main thread, causing an ANR. Learn more
PLAY_HINT = "causing an ANR"
#: Only an app's main thread has one of these among its frames.
MAIN_FUNCTIONS = ("android.app.ActivityThread.main", "android::AndroidRuntime::start(")
#: No Java frame lies below one of these.
LAST_FUNCTIONS = ("com.android.internal.os.ZygoteInit.main", "dalvik.system.NativeStart.main")
MAIN_TID = 1


@dataclass(frozen=True, slots=True)
class AwaitedLock:
    #: The class of the object that is locked.
    type: str | None
    #: The `tid` of the thread that holds it.
    holder: int


@dataclass(slots=True)
class DumpedThread:
    #: None if a paste begins below the heading.
    name: str | None
    #: ART's own number for the thread, and the kernel's.
    tid: int | None = None
    system_tid: int | None = None
    #: ART printed the heading, and no console has rewritten the frames.
    is_from_device: bool = False
    frames: list[Frame] = field(default_factory=list)
    starts_at_top: bool = True
    #: Every frame so far is #00, as Play Console once numbered them.
    is_all_zeros: bool = False
    awaited: AwaitedLock | None = None
    #: Play Console has put a hint about the ANR between its frames.
    is_blamed: bool = False

    @property
    def title(self) -> str:
        number = self.system_tid or self.tid
        return f"{self.name} ({number})" if number else self.name or "Thread"

    def is_main(self, pid: int | None) -> bool:
        if self.tid == MAIN_TID or (pid and self.system_tid == pid):
            return True
        if self.name is None and self.is_blamed:
            return True
        return any((frame.function or "").startswith(MAIN_FUNCTIONS) for frame in self.frames)

    @property
    def is_whole(self) -> bool:
        last = self.frames[-1] if self.frames else None
        return bool(last and last.address is None and last.function in LAST_FUNCTIONS)

    def take(self, text: str) -> bool:
        """Read a line below the heading. Return False if it is none of a thread's."""
        if native := native_frame(text):
            number, frame = native
            if not self.frames:
                self.starts_at_top = number == 0
            elif number == 0 and not self.is_all_zeros:
                return False
            self.frames.append(frame)
            self.is_all_zeros = number == 0
        elif java := java_frame(text, is_from_device=self.is_from_device):
            self.frames.append(java)
            self.is_all_zeros = False
        elif match := SYSTEM_TID.match(text):
            self.system_tid = int(match["tid"])
        elif lock := _awaited_lock(text):
            self.awaited = lock
        elif PLAY_HINT in text:
            self.is_blamed = True
        else:
            return bool(REMARK.match(text))
        return True


def thread_of_heading(text: str) -> DumpedThread | None:
    if "id=" not in text and "(not attached)" not in text:
        return None
    for pattern in HEADINGS:
        if match := pattern.match(text):
            fields = match.groupdict()
            return DumpedThread(
                fields["name"],
                tid=_number(fields.get("tid")),
                system_tid=_number(fields.get("system_tid")),
                is_from_device=bool(fields.get("prio")),
            )
    return None


def _awaited_lock(text: str) -> AwaitedLock | None:
    match = AWAITED_LOCK.search(text)
    return AwaitedLock(match["type"], int(match["holder"])) if match else None


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None
