"""CPU and disk of a whole report, beside those of the same crash cut to its own thread."""

from collections import defaultdict
from functools import partial

from tests.benchmarks.disk import USED_BYTES
from tests.benchmarks.ingestion import cost_of, typical
from tests.benchmarks.measuring import Row, ingest, value_of
from tests.benchmarks.whole_reports import FORMATS, WholeReports
from tests.benchmarks.workload import RECURRING, Workload
from tests.support.servers import Server, Site

COUNT = 100
#: So many times more of the cut reports are sent, for a round of about the same length.
MORE_CUT = 4
ROUNDS = 3
KB = 1_000


def measure(folder, scale):
    workload = Workload()
    reports, count = WholeReports(workload), max(int(COUNT * scale), RECURRING)
    with Server(folder / "data") as server:
        Site(server, "default").upload_build(workload.build)
        deliver = partial(ingest, server, server.run("token", "--scope", "upload"))
        for format in FORMATS:
            costs, grown = defaultdict(list), 0
            for _ in range(1 + ROUNDS):
                cut = reports.cut(format, MORE_CUT * count)
                costs["cut"].append(cost_of(server.serve, deliver, cut))
                bodies, before = list(reports.whole(format, count)), value_of(server, USED_BYTES)
                costs["whole"].append(cost_of(server.serve, deliver, bodies))
                grown = value_of(server, USED_BYTES) - before
            yield from rows(format, typical(costs["whole"]), typical(costs["cut"]))
            raw = sum(map(len, bodies))
            yield Row("  disk a crash / its raw size", grown / count / KB, raw / count / KB, "KB")


def rows(format, whole, cut):
    yield Row(f"CPU a whole report, {format} / cut to its thread", whole.total, cut.total, "ms", 4)
    yield Row("  in the web process", whole.total - whole.worker, cut.total - cut.worker, "ms")
    yield Row("  in the worker", whole.worker, cut.worker, "ms")
