"""An Apple crash as a text report, as .ips and in lldb."""

import json

from tests.dictionary.chance import load

APPLE = load("apple.toml")
REGISTERS = [*(f"x{n}" for n in range(29)), "fp", "lr", "sp", "pc", "cpsr", "far", "esr"]


class AppleCrash:
    def __init__(self, chance):
        self.chance = chance
        self.app = chance.word().title()
        self.stacks = [chance.stack(APPLE, self.app) for _ in range(2)]
        self.libraries = sorted({library for stack in self.stacks for library, _ in stack})

    def address(self):
        return self.chance.randrange(0x100000000, 0x240000000, 4)

    def path(self, library):
        for start, folder in APPLE["folders"].items():
            if library.startswith(start):
                return f"{folder}/{library}"
        if library.endswith("dylib"):
            return f"/usr/lib/{library}"
        return f"/System/Library/Frameworks/{library}.framework/{library}"

    def text(self):
        chance = self.chance
        values = {"uuid": str(chance.uuid()).upper(), "time": f"{chance.time():%F %T.%f}"[:-2]}
        signal = chance.choice(APPLE["signals"])
        lines = [chance.fill(APPLE["header"], app=self.app, signal=signal, **values)]
        for number, stack in enumerate(self.stacks):
            lines.append(f"\nThread {number} name:   {chance.choice(APPLE['threads'])}")
            lines.append(f"Thread {number}:" if number else "Thread 0 Crashed:")
            for depth, (library, function) in enumerate(stack):
                address = chance.choice(["{:#018x}", "{:#18x}"]).format(self.address())
                lines.append(f"{depth:<4}{library:30}\t{address} {function} + {chance.number()}")
        lines.append("\nThread 0 crashed with ARM Thread State (64-bit):")
        for start in range(0, len(REGISTERS), 4):
            row = REGISTERS[start : start + 4]
            cells = [f"{name:>5}: {chance.choice([0, self.address()]):#018x}" for name in row]
            lines.append(" " + "".join(cells))
        lines.append("\nBinary Images:")
        for library in self.libraries:
            start = self.address() & ~0xFFF
            place = f"{start:#18x} - {start + 0x37FFF:#18x}"
            lines.append(f"{place} {library} arm64e  <{chance.uuid().hex}> {self.path(library)}")
        return "\n".join([*lines, chance.fill(APPLE["footer"])]).encode()

    def ips(self):
        chance, threads = self.chance, []
        for stack in self.stacks:
            frames = [self.ips_frame(library, function) for library, function in stack]
            start = chance.fill('{"triggered":true,"id":%d,' + APPLE["ips_state"])
            threads.append(f'{start},"frames":{json.dumps(frames, separators=(",", ":"))}}}')
        images = [self.ips_image(library) for library in self.libraries]
        used = json.dumps(images, indent=2, separators=(",", " : ")).replace("/", "\\/")
        middle = f'[{",".join(threads)}],\n  "usedImages" : {used},\n'
        return chance.fill(APPLE["ips_header"] + middle + APPLE["ips_footer"]).encode()

    def ips_frame(self, library, function):
        return {
            "imageOffset": self.chance.randrange(1 << 20),
            "symbol": function,
            "symbolLocation": self.chance.number(),
            "imageIndex": self.libraries.index(library),
        }

    def ips_image(self, library):
        return {
            "source": "P",
            "arch": "arm64e",
            "base": self.address(),
            "size": self.chance.randrange(1 << 22),
            "uuid": str(self.chance.uuid()),
            "path": self.path(library),
            "name": library,
        }

    def lldb(self):
        lines = [self.chance.fill(APPLE["lldb"])]
        for depth, (library, function) in enumerate(self.stacks[0]):
            place = " at %w.cpp:%d:%d [opt]" if library == self.app else " + %d"
            line = f"    frame #{depth}: {self.address():#018x} {library}`{function}{place}"
            lines.append(self.chance.fill(line))
        return "\n".join(lines).encode()
