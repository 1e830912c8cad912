"""`serve` restarts a dead child, stops cleanly and leaves nothing behind."""

import signal

import psutil
import pytest

from tests.production.load import report
from tests.production.setups import Alone
from tests.support import crashy
from tests.support.servers import Installation, eventually, is_alive, is_listening

BUILD_JOB = (
    "from symbols.models import BuildUpload as B\n"
    "print(*B.objects.values_list('status', 'attempts', 'claim').get())"
)
#: Stands in for a large binary: the indexer stays busy for as long as `busy` exists.
SLOW_INDEXER = """
import os, sys, time

def linger(event, arguments):
    if event == "open" and str(arguments[0]).endswith("/upload") and os.path.exists({busy!r}):
        open({busy!r} + ".began", "w").close()
        while os.path.exists({busy!r}):
            time.sleep(0.05)

if "symbols.binaries.indexer.child" in sys.orig_argv:
    sys.addaudithook(linger)
"""


def test_ctrl_c_stops_everything_and_prints_nothing_else(alone):
    alone.site.upload(report(0))
    family = alone.serve.descendants()

    alone.serve.popen.send_signal(signal.SIGINT)

    assert alone.serve.popen.wait(60) == 0
    assert not any(map(is_alive, family))
    assert alone.logs.startswith("\nCrashboard is running at")
    assert alone.logs.endswith("Ctrl-C stops the server.\nCrashboard has stopped.\n")
    kept = {path.name for path in alone.data.iterdir() if "sqlite3" not in path.name}
    assert kept == {"locks", "mail_route", "secret_key", "url"}


def test_the_password_is_in_no_command_line_or_environment(server):
    for process in [psutil.Process(server.serve.popen.pid), *server.serve.descendants()]:
        assert server.password not in repr([process.cmdline(), process.environ()])


def test_a_dead_child_is_restarted(alone):
    for number, role in enumerate(["web", "worker"]):
        dead = alone.child(role)
        family = dead.children()
        dead.kill()

        eventually(lambda r=role, d=dead: alone.child(r) not in (None, d))
        eventually(lambda: is_listening(alone.port))
        assert not any(map(is_alive, family))
        assert alone.site.upload(report(number))["status"] == "processed"
        assert f"The {role} process ended with status -9; restarting it" in alone.logs


def test_a_port_that_is_taken_is_refused(server, tmp_path):
    result = Installation(tmp_path / "data").attempt("serve", "--port", server.port)

    assert result.returncode == 1
    assert f"Cannot listen on 127.0.0.1:{server.port}" in result.stderr


@pytest.fixture
def indexing(tmp_path):
    """A server whose indexer is in the middle of a build, with that process as `indexer`."""
    busy = tmp_path / "busy"
    busy.touch()
    (tmp_path / "sitecustomize.py").write_text(SLOW_INDEXER.format(busy=str(busy)))
    with Alone(tmp_path / "data", PYTHONPATH=str(tmp_path)) as setup:
        try:
            setup.build = setup.api.post("builds/", content=crashy.UNSTRIPPED.read_bytes()).json()
            eventually((tmp_path / "busy.began").exists)
            (setup.indexer,) = setup.child("worker").children()
            yield setup
        finally:
            busy.unlink(missing_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_stopping_in_mid_indexing_leaves_no_process_and_costs_no_attempt(indexing, tmp_path, how):
    assert indexing.site.upload(report(0))["status"] == "processed"
    family = indexing.serve.descendants()
    assert indexing.indexer in family

    indexing.serve.popen.send_signal(how)

    indexing.serve.popen.wait(60)
    eventually(lambda: not any(map(is_alive, family)))
    assert indexing.python(BUILD_JOB) == "pending 0 None"
    assert "Traceback" not in indexing.logs
    (tmp_path / "busy").unlink()
    with indexing:
        assert indexing.site.finished(indexing.build)["status"] == "processed"


@pytest.mark.slow
def test_the_indexer_of_a_killed_worker_is_not_left_behind(indexing, tmp_path):
    indexing.child("worker").kill()

    eventually(lambda: not is_alive(indexing.indexer))
    (tmp_path / "busy").unlink()
    assert indexing.site.finished(indexing.build)["status"] == "processed"
