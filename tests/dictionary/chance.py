"""What differs from one generated report to the next."""

import random
import re
import tomllib
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

#: Words of which programmers make names.
WORDS = """
android app array audio backend base buffer cache call callback client common compute config context
core create data decode default delegate detail device dispatch engine error event execute file frame
function get graph handle impl init input instance internal invoke item java jni layer list load main
manager map media memory message model module native node object operator output parse process queue
read render request result run runtime service session set shared source start state stream string
task tensor thread type update util value vector video view worker write
""".split()  # noqa: SIM905


def load(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


class Chance(random.Random):
    def fill(self, template, **values):
        """Put in the named values, and something random for each of %d, %x, %w and %u."""
        for name, value in values.items():
            template = template.replace(f"{{{name}}}", str(value))
        makers = {"%d": self.number, "%x": self.address, "%w": self.word, "%u": self.uuid}
        return re.sub("%[dxwu]", lambda found: str(makers[found[0]]()), template)

    def number(self):
        return self.randrange(10 ** self.randint(2, 4))

    def address(self):
        return f"{self.randrange(0x60 << 32, 0x80 << 32, 4):x}"

    def word(self):
        return self.choice(WORDS)

    def uuid(self):
        return uuid.UUID(bytes=self.randbytes(16))

    def time(self):
        return datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=self.uniform(0, 1500))

    def function(self):
        name = f"{self.word()}::{self.word().title()}::{self.word()}{self.word().title()}"
        return f"{name}({self.choice(['', 'int', 'void*, unsigned long', 'float const*, bool'])})"

    def stack(self, platform, own_library):
        """Return libraries and functions: the app's own, between two runs of the system's."""
        top = self.fill(self.choice(platform["tops"])).splitlines()
        own = [f"{own_library} {self.function()}" for _ in range(self.randint(1, 9))]
        bottom = self.fill(self.choice(platform["bottoms"])).splitlines()
        return [line.split(" ", 1) for line in top + own + bottom]
