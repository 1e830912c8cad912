"""Reports of about 454 KB as devices write them, and the same crashes cut to their own thread."""

import random

from tests.benchmarks.whole_reports import ips, protobuf, text
from tests.benchmarks.whole_reports.process import App

#: Each format's writer, and the number of threads that brings it to that size.
FORMATS = {
    "text": (text.write, 35),
    "protobuf": (protobuf.write, 118),
    "ips": (ips.write, 175),
}


class WholeReports:
    """Crashes of one app on 50 stacks: those of a `Workload`, or else made-up ones."""

    def __init__(self, workload=None):
        self.app = App(random.Random(1), workload)

    def whole(self, format, count):
        write, threads = FORMATS[format]
        return (write(self.app.whole_crash(threads)) for _ in range(count))

    def cut(self, format, count):
        write, _ = FORMATS[format]
        return (write(self.app.cut_crash()) for _ in range(count))
