"""Indexing a large build, and resolving against it."""

import itertools
import random
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from ingest.crash import Addressing, Crash, Frame
from ingest.resolution import resolve
from symbols.lookup.folder_catalog import FolderCatalog
from tests.benchmarks.measuring import MB, Row, ingest, send
from tests.benchmarks.workload import Workload, code_addresses
from tests.support import needs
from tests.support.servers import Server, Site
from tests.symbols import oracle

PACKAGE = "librados2-dbg"
FRAMES = 30


def measure(folder, scale):
    shipped, whole = large_build(), folder / "libceph-common.so"
    oracle.run("llvm-objcopy", "--decompress-debug-sections", shipped, whole)
    yield resolving(whole)
    yield from indexing(folder, shipped, whole.stat().st_size)


def large_build():
    """Return the largest debug file of a Debian package, fetched once."""
    home = needs.CACHE / PACKAGE
    if not any(home.rglob("*.debug")):
        home.mkdir(parents=True, exist_ok=True)
        subprocess.run([needs.program("apt-get"), "download", "-qq", PACKAGE], cwd=home, check=True)
        subprocess.run(["dpkg-deb", "--extract", next(home.glob("*.deb")), home], check=True)
    return max(home.rglob("*.debug"), key=lambda path: path.stat().st_size)


def resolving(binary):
    build_id, places = code_addresses(binary)
    pcs = list({pc for pc, _ in places})
    random.Random(1).shuffle(pcs)
    ours, theirs = [], []
    with FolderCatalog([binary]) as catalog:
        catalog.image(build_id)
        # No address comes twice, so no answer is remembered.
        for stack in (pcs[start : start + FRAMES] for start in range(0, 15 * FRAMES, FRAMES)):
            frames = [Frame(binary.name, None, build_id, pc, pc) for pc in stack]
            start = time.perf_counter()
            resolved = resolve(Crash("tombstone", Addressing.ELF, frames=frames), catalog)
            middle = time.perf_counter()
            oracle.run("llvm-symbolizer", f"--obj={binary}", *map(hex, stack))
            ours.append(1000 * (middle - start))
            theirs.append(1000 * (time.perf_counter() - middle))
            assert all(frame.function and frame.line for frame in resolved.frames)
    name = f"Resolving {FRAMES} frames in {binary.stat().st_size // MB} MB: llvm-symbolizer / ours"
    return Row(name, statistics.median(theirs), statistics.median(ours), "ms", at_least=100)


def indexing(folder, binary, whole_size):
    workload = Workload()
    with Server(folder / "data") as server, ThreadPoolExecutor() as pool:
        token, site = server.run("token", "--scope", "upload"), Site(server, "default")
        ingest(server, token, workload.recurring(200))
        usual = send(server.port, token, workload.recurring(2000))
        upload = pool.submit(site.upload_build, binary)
        peak = pool.submit(indexer_peak, server, upload)
        flowing = itertools.takewhile(lambda _: not upload.done(), workload.recurring(10**6))
        meanwhile = send(server.port, token, flowing)
        assert upload.result()["status"] == "processed"
    yield Row(
        "Indexing: peak memory / size decompressed", peak.result() / MB, whole_size / MB, "MB", 3
    )
    p99 = [1000 * statistics.quantiles(latencies, n=100)[-1] for latencies in (meanwhile, usual)]
    yield Row(f"Upload latency, p99: {len(meanwhile):,} while indexing / without", *p99, "ms")


def indexer_peak(server, upload):
    """Follow the high-water mark that Linux keeps of the indexer's resident memory."""
    peak = 0
    while not upload.done():
        for process in server.serve.descendants():
            with suppress(psutil.Error, OSError, IndexError):
                if "symbols.binaries.indexer.child" in process.cmdline():
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    peak = max(peak, 1024 * int(status.split("VmHWM:")[1].split()[0]))
        time.sleep(0.05)
    return peak
