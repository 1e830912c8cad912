"""An Android crash as a tombstone, in logcat, as protobuf and as an SDK's event."""

import base64
import json
from typing import NamedTuple

from tests.dictionary.chance import load

ANDROID = load("android.toml")
BRANDS = ["google", "samsung", "Xiaomi", "Redmi", "OnePlus", "OPPO", "vivo", "motorola"]
#: logcat's formats threadtime, brief and time, then Android Studio's new and old ones.
PREFIXES = [
    "{time:%m-%d %H:%M:%S}.{ms:03} {pid:5} {pid:5} {level} {tag:8}: ",
    "{level}/{tag:8}({pid:5}): ",
    "{time:%m-%d %H:%M:%S}.{ms:03} {level}/{tag:8}({pid:5}): ",
    "{time:%Y-%m-%d %H:%M:%S}.{ms:03} {pid:5}-{pid:<5} {tag:23} {process:36} {level}  ",
    "{time:%Y-%m-%d %H:%M:%S}.{ms:03} {pid}-{pid}/? {level}/{tag}: ",
]
REGISTER_ROWS = [[f"x{n}" for n in range(start, min(start + 4, 30))] for start in range(0, 30, 4)]
REGISTER_ROWS.append(["lr", "sp", "pc", "pst"])


class Frame(NamedTuple):
    pc: int
    path: str
    function: str
    build_id: str


class AndroidCrash:
    def __init__(self, chance):
        self.chance = chance
        self.app, self.time = chance.fill("com.%w.%w"), chance.time()
        self.pid = chance.randrange(1000, 32000)
        self.signal = chance.fill(chance.choice(ANDROID["signals"]))
        self.fingerprint = chance.fill(
            "{brand}/%w/%w:{release}/{train}1A.2%d.00%d/%d:user/release-keys",
            brand=chance.choice(BRANDS),
            release=chance.randint(10, 17),
            train=chance.choice(["SP", "TP", "UP", "AP", "BP"]),
        )
        salts = [base64.urlsafe_b64encode(chance.randbytes(16)).decode() for _ in range(2)]
        self.install = f"/data/app/~~{salts[0]}/{self.app}-{salts[1]}"
        self.library = chance.fill("lib%w.so")
        self.build_ids = {}
        self.stack = self.new_stack()

    def new_stack(self):
        frames = []
        for library, function in self.chance.stack(ANDROID, self.library):
            folder = ANDROID["folders"].get(library, "/system/lib64")
            path = f"{folder.format(install=self.install)}/{library}"
            if library == self.library and self.pid % 2:
                path = f"{self.install}/lib/arm64/{library}"
            elif library == self.library:
                apk = "base.apk" if self.pid % 4 else "split_config.arm64_v8a.apk"
                path = f"{self.install}/{apk}!{library} (offset {self.pid << 12:#x})"
            build_id = self.build_ids.setdefault(library, self.chance.randbytes(16).hex())
            frames.append(Frame(self.chance.randrange(0, 1 << 23, 4), path, function, build_id))
        return frames

    def register(self):
        address = int(self.chance.address(), 16)
        heap_pointer = 0xB4 << 56 | address
        return self.chance.choice([0, 0, 1, self.chance.number(), address, address, heap_pointer])

    def thread_name(self):
        return self.chance.fill(self.chance.choice(ANDROID["threads"]))

    def mappings(self):
        return [self.chance.fill(name) for name in self.chance.sample(ANDROID["mappings"], 8)]

    def thread_lines(self, stack):
        for row in REGISTER_ROWS:
            yield "    " + "  ".join(f"{name:3} {self.register():016x}" for name in row)
        yield f"{len(stack)} total frames"
        yield "backtrace:"
        for number, (pc, path, function, build_id) in enumerate(stack):
            yield f"      #{number:02} pc {pc:016x}  {path} ({function}) (BuildId: {build_id})"

    def crashed_thread(self):
        is_recent = self.pid % 3 == 0
        header = self.chance.fill(
            ANDROID["header"],
            fingerprint=self.fingerprint,
            time=f"{self.time:%Y-%m-%d %H:%M:%S.%f}",
            app=self.app,
            pid=self.pid,
            tid=self.pid + self.chance.randrange(200),
            thread=self.thread_name(),
            signal=self.signal,
            kernel=ANDROID["kernel"] if is_recent else "",
            executable=ANDROID["executable"] if is_recent else "",
        )
        return [*header.splitlines(), *self.thread_lines(self.stack)]

    def tombstone(self):
        lines = self.crashed_thread()
        lines.append(" ".join(["---"] * 16))
        lines.append(f"pid: {self.pid}, tid: {self.pid + 9}, name: {self.thread_name()}")
        lines += self.thread_lines(self.new_stack())
        rows = [
            self.chance.fill(f"    0000007%d'%x-0000007%d'%x rw-         0      1000  {name}")
            for name in self.mappings()
        ]
        lines.append(self.chance.fill(ANDROID["footer"], mappings="\n".join(rows)))
        return "\n".join(lines).encode()

    def log(self):
        for line in self.chance.sample(ANDROID["log"].splitlines(), 4):
            tag, text = line[2:].split(": ", 1)
            yield line[0], tag, self.chance.fill(text)

    def logcat(self):
        prefix = self.chance.choice([PREFIXES[0], *PREFIXES])
        signal = self.signal.splitlines()[0]
        where = f"in tid {self.pid + 9} ({self.thread_name()}), pid {self.pid} ({self.app})"
        entries = [*self.log(), ("F", "libc", f"Fatal {signal} {where}")]
        entries += [("F", "DEBUG", line) for line in self.crashed_thread()]
        values = {"time": self.time, "ms": self.time.microsecond // 1000, "pid": self.pid}
        lines = ["--------- beginning of crash"]
        for level, tag, text in entries:
            lines.append(prefix.format(level=level, tag=tag, process=self.app, **values) + text)
        return "\n".join(lines).encode()

    def protobuf(self):
        """Follow the field numbers of Android's tombstone.proto."""
        fields = [(1, 1), (2, self.fingerprint), (3, "0"), (4, str(self.time)), (5, self.pid)]
        fields += [(8, "u:r:untrusted_app:s0:c512,c768"), (9, self.app)]
        fields.append((10, [(1, 11), (2, "SIGSEGV"), (3, 1), (4, "SEGV_MAPERR"), (8, 1)]))
        thread = [(1, self.pid), (2, self.thread_name())]
        for row in REGISTER_ROWS:
            thread += [(3, [(1, name), (2, self.register())]) for name in row]
        for pc, path, function, build_id in self.stack:
            place = [(1, pc), (2, int(self.chance.address(), 16)), (4, function.partition("+")[0])]
            thread.append((4, [*place, (5, self.chance.number()), (6, path), (8, build_id)]))
        fields.append((16, [(1, self.pid), (2, thread)]))
        for name in self.mappings():
            start = int(self.chance.address(), 16) & ~0xFFF
            fields.append((17, [(1, start), (2, start + 0x4000), (4, 1), (5, 1), (7, name)]))
        return _message(fields)

    def event(self):
        frames, images = [], {}
        for frame in reversed(self.stack):
            frames.append(
                {
                    "function": frame.function.partition("+")[0],
                    "package": frame.path,
                    "instruction_addr": f"0x{self.chance.address()}",
                }
            )
            images[frame.path] = {
                "type": "elf",
                "debug_id": str(self.chance.uuid()),
                "code_id": frame.build_id,
                "code_file": frame.path,
                "image_addr": f"0x{self.chance.address()}",
                "image_size": frame.pc,
            }
        template = ANDROID["envelope"]
        return self.chance.fill(
            template,
            frames=json.dumps(frames, separators=(",", ":")),
            images=json.dumps(list(images.values()), separators=(",", ":")),
            time=f"{self.time:%Y-%m-%dT%H:%M:%S.%f}Z",
            id=self.chance.uuid().hex,
        ).encode()


def _message(fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            content = value.encode() if isinstance(value, str) else _message(value)
            encoded += _varint(number << 3 | 2) + _varint(len(content)) + content
    return encoded


def _varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
