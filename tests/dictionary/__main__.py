"""Train the next dictionary for uploads, and print how well it compresses some real reports."""

import argparse
import zlib
from pathlib import Path
from statistics import median

import zstandard

from ingest import compression
from tests.dictionary.android import AndroidCrash
from tests.dictionary.apple import AppleCrash
from tests.dictionary.chance import Chance

SIZE = 64 * 1024
CRASHES = 200


def samples():
    chance = Chance(1)
    for _ in range(CRASHES):
        for form in ("tombstone", "logcat", "logcat", "protobuf", "event"):
            yield getattr(AndroidCrash(chance), form)()
        for form in ("text", "ips", "lldb"):
            yield getattr(AppleCrash(chance), form)()


def compare(dictionary, reports):
    level = compression.LEVEL
    methods = {
        "zlib": lambda data: zlib.compress(data, 3),
        "zstd": zstandard.ZstdCompressor(level).compress,
        "zstd with the dictionary": zstandard.ZstdCompressor(level, dictionary).compress,
    }
    for name, compress in methods.items():
        share = median(len(compress(data)) / len(data) for data in reports)
        print(f"{name}: the median report takes {share:.3f} of its size")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.dictionary", description=__doc__)
    parser.add_argument("reports", nargs="*", type=Path, help="to judge it by, never to train on")
    options = parser.parse_args()
    number = len(list(compression.DICTIONARIES.glob("*.zdict"))) + 1
    dictionary = zstandard.train_dictionary(
        SIZE, list(samples()), k=1000, d=8, dict_id=number, level=compression.LEVEL
    )
    path = compression.DICTIONARIES / f"{number}.zdict"
    path.write_bytes(dictionary.as_bytes())
    print(f"Wrote {path}. To use it, set CURRENT_DICTIONARY to {number}.")
    if options.reports:
        compare(dictionary, [report.read_bytes() for report in options.reports])


if __name__ == "__main__":
    main()
