"""Measure Crashboard beside a baseline from the same run. docs/performance.md has the method."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from tests.benchmarks import (
    builds,
    disk,
    hints,
    history,
    ingestion,
    memory,
    pages,
    prose,
    sdks,
    search,
    served_twins,
    signatures,
    spikes,
    storm,
    twins,
    verdicts,
    waits,
    whole,
    workers,
)

MEASURES = {
    "cpu": ingestion.measure,
    "sdks": sdks.measure,
    "builds": builds.measure,
    "disk": disk.measure,
    "hints": hints.measure,
    "history": history.measure,
    "memory": memory.measure,
    "pages": pages.measure,
    "prose": prose.measure,
    "search": search.measure,
    "signatures-sqlite": signatures.measure_sqlite,
    "signatures-postgresql": signatures.measure_postgresql,
    "spikes": spikes.measure,
    "storm-postgresql": storm.measure,
    "twins": twins.measure,
    "twins-served": served_twins.measure,
    "verdicts": verdicts.measure,
    "waits-sqlite": waits.measure_sqlite,
    "waits-postgresql": waits.measure_postgresql,
    "whole": whole.measure,
    "workers": workers.measure,
}


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--scale", type=float, default=1, help="0.1 runs on a tenth of the data")
    options = parser.parse_args()
    if unknown := set(options.names) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in options.names or MEASURES:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="crashboard-bench-") as folder:
            for row in MEASURES[name](Path(folder), options.scale):
                print(f"  {row}", flush=True)


main()
