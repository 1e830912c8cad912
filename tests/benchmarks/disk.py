"""What a recurring crash takes in the database, with its upload there or moved to S3."""

from tests.benchmarks.measuring import Row, ingest, value_of
from tests.benchmarks.workload import Workload
from tests.support.servers import Server, eventually
from tests.support.services import S3

COUNT = 10_000
TARGET = 0.12
#: With what is still in the write-ahead log, and without the free pages that new rows will reuse.
USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
UPLOAD_BYTES = "SELECT SUM(LENGTH(compressed)) FROM ingest_upload"


def measure(folder, scale):
    count = int(COUNT * scale)
    bodies = list(Workload(with_names=False).recurring(count))
    raw = sum(map(len, bodies)) / count
    limit = {"CRASHBOARD_MAX_UPLOADS_PER_MINUTE": str(count)}

    with Server(folder / "data", **limit) as server:
        empty = value_of(server, USED_BYTES)
        ingest(server, server.run("token", "--scope", "upload"), bodies)
        used, uploads = value_of(server, USED_BYTES) - empty, value_of(server, UPLOAD_BYTES)
    yield Row("Disk a crash, original included / raw size", used / count, raw, "bytes", TARGET)
    yield Row("  of which the compressed original", uploads / count, raw, "bytes")

    with S3() as s3, Server(folder / "with-s3", **limit, **s3.new_storage()) as server:
        empty = value_of(server, USED_BYTES)
        ingest(server, server.run("token", "--scope", "upload"), bodies)
        eventually(lambda: value_of(server, UPLOAD_BYTES) == 0, pause=1)
        used = value_of(server, USED_BYTES) - empty
    yield Row("Database a crash, original in S3 / raw size", used / count, raw, "bytes", TARGET)
