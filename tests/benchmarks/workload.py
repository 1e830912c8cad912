"""Logcat tombstones of about 12 KB and 23 frames, in a real clang build with DWARF."""

import random
from datetime import UTC, datetime, timedelta

from symbols.binaries.indexer.process import Indexer
from symbols.binaries.limits import BuildLimits
from symbols.lookup.folder_catalog import FolderCatalog
from tests.symbols import oracle
from tests.symbols.googletest import googletest

APK = "/data/app/~~{}==/com.example.bench-{}==/base.apk!libengine.so (offset 0x3348000)"
LIBC = "/apex/com.android.runtime/lib64/bionic/libc.so"
RELEASES = {"12": "SQ3A", "13": "TQ3A", "14": "UP1A", "15": "AP4A", "16": "BP2A"}
DEVICES = [f"device{number}" for number in range(60)]
RECURRING = 50
SIZE = 12_000


def code_addresses(binary):
    """Return a build's id, and some addresses in it with their function's name and offset."""
    with Indexer(BuildLimits()) as indexer, FolderCatalog([binary]) as catalog:
        image = catalog.image(indexer.identify(binary).build_id)
        places = ((pc, image.locate(pc)) for pc in oracle.random_addresses(binary, image.arch))
        return image.build_id, [
            (pc, f"{at.names[0]}+{pc - at.start}") for pc, at in places if at.names and at.line
        ]


class Workload:
    def __init__(self, *, with_names=True):
        self.build = googletest("arm64")[0]
        self.build_id, self.places = code_addresses(self.build)
        self.with_names = with_names
        self.chance = random.Random(1)
        self.stacks = [self.new_stack() for _ in range(RECURRING)]

    def new_stack(self):
        return self.chance.sample(self.places, 21)

    def recurring(self, count):
        return (self.tombstone(self.stacks[number % RECURRING]) for number in range(count))

    def distinct(self, count):
        return (self.tombstone(self.new_stack()) for _ in range(count))

    def new_signatures(self, count):
        """The build has too few functions for this, so the top frame is in another library."""
        for _ in range(count):
            yield self.tombstone(self.new_stack(), kernel=self.chance.randbytes(6).hex())

    def tombstone(self, stack, *, named_top=False, kernel=None):
        chance = self.chance
        at = datetime.now(UTC) - timedelta(seconds=chance.uniform(0, 3 * 86400))
        pid, load = chance.randrange(2000, 32000), chance.randrange(0x6000000, 0x7FFFFFF) << 12
        release, device = chance.choice(list(RELEASES)), chance.choice(DEVICES)
        apk = APK.format(chance.randbytes(11).hex(), chance.randbytes(11).hex())
        registers = [
            f"x{n:<2} {chance.choice((0, 1, load + chance.randrange(2**24))):016x}"
            for n in range(30)
        ]
        fault = "signal 11 (SIGSEGV), code 2 (SEGV_ACCERR), fault addr"
        address = load + chance.randrange(2**24, 2**28)
        lines = [
            " ".join(["***"] * 16),
            f"Build fingerprint: 'example/{device}/{device}:{release}/{RELEASES[release]}.250105.002/1:user/release-keys'",
            "Revision: '0'",
            "ABI: 'arm64'",
            f"Timestamp: {at:%Y-%m-%d %H:%M:%S.%f}{chance.randrange(1000):03}+0000",
            f"Process uptime: {chance.randrange(900)}s",
            "Cmdline: com.example.bench",
            f"pid: {pid}, tid: {pid + 77}, name: Worker  >>> com.example.bench <<<",
            "uid: 10224",
            f"{fault} 0x{address:016x}",
            *("    " + "  ".join(registers[n : n + 4]) for n in range(0, 30, 4)),
            f"    lr  {load + stack[1][0]:016x}  sp  {load - 0x5AF0:016x}  pc  {load + stack[0][0]:016x}  pst 0000000060000400",
            "23 total frames",
            "backtrace:",
        ]
        for number, (pc, name) in enumerate(stack):
            if kernel and not number:
                library = apk.replace("libengine", "libkernels")
                lines.append(f"      #00 pc {pc:016x}  {library} (kernels::run_{kernel}(int)+24)")
                continue
            is_named = (self.with_names and number % 4) or (named_top and not number)
            printed = f" ({name})" if is_named else ""
            lines.append(
                f"      #{number:02} pc {pc:016x}  {apk}{printed} (BuildId: {self.build_id})"
            )
        for number, name in ((21, "__pthread_start(void*)+232"), (22, "__start_thread+64")):
            lines.append(
                f"      #{number} pc {0x78D64 + number:016x}  {LIBC} ({name}) (BuildId: {'5e' * 16})"
            )

        def logged(tag, text):
            return f"{at:%m-%d %H:%M:%S.%f}"[:-3] + f" {pid + 185:5} {pid + 185:5} {tag}: {text}\n"

        text = logged(
            "F libc    ",
            f"Fatal {fault} {address:#x} in tid {pid + 77} (Worker), pid {pid} (.example.bench)",
        )
        text += "".join(logged("F DEBUG   ", line) for line in lines)
        while len(text) < SIZE:
            text = (
                logged(
                    "I Engine  ", f"Ran layer {chance.randrange(99)} in {chance.random():.3f} ms"
                )
                + text
            )
        return text.encode()
