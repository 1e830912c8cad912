"""What `serve` loads before it forks, and what it leaves for whoever needs it."""

import json
import subprocess
import sys

from tests.support.servers import Installation

#: An idle server does without each, and together they are as large as the application.
NOT_WHEN_IDLE = {
    *("boto3", "capstone", "cffi", "chardet", "google.protobuf.descriptor_pb2", "httpx", "lief"),
    *("markdown_it", "psycopg", "pydemumble", "pygments", "requests", "rich", "symbolic"),
}
LOAD = """
import json, sys, threading
from django.db import connection
from crashboard.runtime import preload

preload.load_application()
shared = dict(modules=list(sys.modules), threads=threading.active_count())
shared["is_connected"] = connection.connection is not None

preload.load_worker()
sys.modules["crashboard.celery"].app.loader.import_default_modules()
print(json.dumps([shared, list(sys.modules)]))
"""


def test_it_is_fit_to_fork_and_loads_no_large_library_early(tmp_path):
    env = Installation(tmp_path).env
    shared, in_worker = json.loads(subprocess.check_output([sys.executable, "-c", LOAD], env=env))

    assert (shared["threads"], shared["is_connected"]) == (1, False)
    assert "crashboard.urls" in shared["modules"]
    assert "celery" not in shared["modules"]
    assert "ingest.tasks" in in_worker
    assert not NOT_WHEN_IDLE.intersection(in_worker)
