"""A made-up process at the time of its crash, with the proportions of a real one."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import cycle
from typing import NamedTuple

from tests.benchmarks.workload import DEVICES, RECURRING, RELEASES

NAME = "com.example.bench"
WORDS = str.split(
    "audio binder buffer cache camera codec dispatch draw event fence frame graph heap input "
    "layer loop media message monitor net pool queue render sensor surface task timer vsync"
)
LIBRARIES = 400
#: A library has four mappings, and the rest of the 2,400 are anonymous.
ANONYMOUS_MAPPINGS = 800
DUMPS = 17
OPEN_FILES = 140
LOG_LINES = 250


class Library(NamedTuple):
    path: str
    build_id: str


class Call(NamedTuple):
    library: Library
    pc: int
    function: str
    offset: int


class Thread(NamedTuple):
    tid: int
    name: str
    registers: dict
    calls: list


class Mapping(NamedTuple):
    start: int
    size: int
    access: str
    name: str
    build_id: str = ""


class Logged(NamedTuple):
    time: datetime
    tid: int
    tag: str
    text: str


@dataclass
class Process:
    pid: int
    time: datetime
    device: str
    release: str
    fault_address: int
    #: The crashed one is first.
    threads: list
    #: Each library's load address.
    libraries: dict
    mappings: list
    #: By register: the address and the 256 bytes around it.
    dumps: dict = field(default_factory=dict)
    files: list = field(default_factory=list)
    log: list = field(default_factory=list)

    @property
    def fingerprint(self):
        build = f"{self.release}/{RELEASES[self.release]}.250105.002"
        return f"example/{self.device}/{self.device}:{build}/1:user/release-keys"


class App:
    """What its crashes share: libraries, crashing stacks, and the stacks of waiting threads."""

    def __init__(self, chance, workload=None):
        self.chance = chance
        build_id = workload.build_id if workload else chance.randbytes(20).hex()
        self.engine = Library(f"/data/app/{NAME}-1/lib/arm64/libengine.so", build_id)
        self.system = [self._library(number) for number in range(LIBRARIES)]
        self.waits = [self._calls(self.system[:30], chance.randint(4, 18)) for _ in range(25)]
        if workload:
            stacks = [[self._own_call(*place) for place in stack] for stack in workload.stacks]
        else:
            stacks = [self._calls([self.engine], 21) for _ in range(RECURRING)]
        thread_start = self._calls(self.system[:1], 2)
        self.stacks = cycle(stack + thread_start for stack in stacks)

    def whole_crash(self, threads):
        process = self._crash(next(self.stacks), [self.engine, *self.system], ANONYMOUS_MAPPINGS)
        pid, mappings = process.pid, process.mappings
        for number, stack in enumerate(self.chance.choices(self.waits, k=threads - 1), 2):
            process.threads.append(self._thread(pid + number, stack, mappings))
        process.dumps = {f"x{number}": self._dump(mappings) for number in range(DUMPS)}
        process.files = [f"/data/user/0/{NAME}/{self._words(2, '/')}" for _ in range(OPEN_FILES)]
        process.log = [self._logged(pid, process.time, n) for n in range(LOG_LINES, 0, -1)]
        return process

    def cut_crash(self):
        """Only the header, and the crashed thread with the libraries that it is in."""
        process = self._crash(next(self.stacks), [self.engine, self.system[0]], 0)
        return replace(process, mappings=[])

    def _crash(self, stack, libraries, anonymous_mappings):
        chance = self.chance
        pid = chance.randrange(2000, 32000)
        addresses, mappings = self._load(libraries, anonymous_mappings)
        return Process(
            pid=pid,
            time=datetime.now(UTC) - timedelta(seconds=chance.uniform(0, 3 * 86400)),
            device=chance.choice(DEVICES),
            release=chance.choice(list(RELEASES)),
            fault_address=self._pointer(mappings),
            threads=[self._thread(pid + 1, stack, mappings)],
            libraries=addresses,
            mappings=mappings,
        )

    def _words(self, count, separator):
        return separator.join(self.chance.sample(WORDS, count))

    def _library(self, number):
        path = f"/system/lib64/lib{self._words(2, '_')}{number}.so"
        return Library(path, self.chance.randbytes(16).hex())

    def _own_call(self, pc, name):
        function, _, offset = name.rpartition("+")
        return Call(self.engine, pc, function, int(offset))

    def _calls(self, libraries, count):
        calls = []
        for _ in range(count):
            function = f"{self._words(3, '::')}({self._words(2, ' const&, ')}*)"
            pc, offset = 4 * self.chance.randrange(2**18), 4 * self.chance.randrange(200)
            calls.append(Call(self.chance.choice(libraries), pc, function, offset))
        return calls

    def _load(self, libraries, anonymous_mappings):
        """Lay out the address space, which differs with every start."""
        chance, addresses, mappings = self.chance, {}, []
        address = chance.randrange(0x6000000, 0x7000000) << 12
        for library in libraries:
            address += chance.randrange(64) << 12
            addresses[library] = address
            for part, access in enumerate(("r--", "r-x", "r--", "rw-")):
                size = int(library.build_id[part * 2 : part * 2 + 2], 16) + 1 << 12
                mappings.append(Mapping(address, size, access, *library))
                address += size
        for _ in range(anonymous_mappings):
            size, name = chance.randint(1, 300) << 12, f"[anon:{chance.choice(WORDS)} arena]"
            mappings.append(Mapping(address, size, chance.choice(("rw-", "---")), name))
            address += size
        return addresses, mappings

    def _pointer(self, mappings):
        return self.chance.choice(mappings).start + 8 * self.chance.randrange(512)

    def _word(self, mappings):
        return self.chance.choice((0, self.chance.randrange(64), self._pointer(mappings)))

    def _thread(self, tid, calls, mappings):
        registers = {f"x{number}": self._word(mappings) for number in range(30)}
        registers |= {name: self._pointer(mappings) for name in ("lr", "sp", "pc")}
        return Thread(tid, self.chance.choice(WORDS).title(), registers, calls)

    def _dump(self, mappings):
        words = [self._word(mappings).to_bytes(8, "little") for _ in range(32)]
        return self._pointer(mappings), b"".join(words)

    def _logged(self, pid, crashed_at, lines_before):
        chance = self.chance
        time = crashed_at - timedelta(milliseconds=17 * lines_before)
        text = f"{self._words(9, ' ')} took {chance.random():.3f} ms"
        return Logged(time, pid + chance.randrange(20), chance.choice(WORDS).title(), text)
