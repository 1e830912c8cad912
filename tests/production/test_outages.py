"""The broker, the database, the storage or the disk goes away, and comes back."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from tests.production.load import Load, assert_counted_once, report
from tests.production.setups import Alone, ScaledOut
from tests.support import crashy, needs
from tests.support.envelopes import crash, envelope, session
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

UPLOADS = "projects/default/uploads/"


@contextmanager
def down(service):
    service.stop()
    try:
        yield
    finally:
        service.start()


def assert_asks_to_retry(response):
    assert response.status_code == 503, response.text
    assert int(response.headers["Retry-After"]) > 0


def assert_logs_are_private(setup):
    assert setup.api.headers["Authorization"].split()[1] not in setup.logs
    assert "bug_" not in setup.logs


def test_uploads_are_accepted_while_the_broker_is_down_and_processed_later(scaled_out, redis):
    first = scaled_out.site.upload(report(0))
    with down(redis):
        responses = [scaled_out.api.post(UPLOADS, content=report(n)) for n in range(1, 21)]
        assert {response.status_code for response in responses} == {202}
        assert scaled_out.health().status_code == 200

    assert_counted_once(scaled_out, [first["id"], *(r.json()["id"] for r in responses)])
    # Only the scheduler notices a late build, so it too has found the broker again.
    scaled_out.site.upload(crashy.tombstone())
    scaled_out.site.upload_build(crashy.UNSTRIPPED)
    eventually(lambda: scaled_out.site.issues(q="read_tensor"))


def test_sdks_get_200_while_the_broker_is_down(scaled_out, redis):
    dsn = urlsplit(scaled_out.run("dsn"))
    route = f"{scaled_out.url}/api{dsn.path}/envelope/?sentry_key={dsn.username}"
    body = envelope(crash(), session("crashed"))
    with down(redis):
        assert [scaled_out.api.post(route, content=body).status_code for _ in range(2)] == [200] * 2

    assert [issue["count"] for issue in eventually(scaled_out.site.issues)] == [1]


def test_a_flushed_broker_loses_no_upload(scaled_out, redis):
    with Load(scaled_out, 300) as load:
        eventually(lambda: redis.flush() or load.has_reached(300), pause=0.005)

    assert_counted_once(scaled_out, load.acknowledged.values())


def test_a_database_that_is_down_is_never_a_false_success(scaled_out, postgres):
    with Load(scaled_out, 400, held=True) as load:
        load.allowed = 300
        eventually(lambda: load.has_reached(150), pause=0.005)
        with down(postgres):
            assert_asks_to_retry(scaled_out.api.post(UPLOADS, content=report(999)))
            assert_asks_to_retry(scaled_out.api.get("projects/default/issues/"))
            page = scaled_out.api.get(scaled_out.url, headers={"Cookie": f"sessionid={'a' * 32}"})
            assert_asks_to_retry(page)
            assert "down or full" in page.text
            assert_asks_to_retry(health := scaled_out.health())
            assert health.json()["database"] == "down"
            refusal = scaled_out.attempt("retry")
            assert refusal.stderr.startswith("CommandError: Cannot use the database")

    assert_counted_once(scaled_out, load.acknowledged.values())
    assert scaled_out.health().status_code == 200
    assert all(process.popen.poll() is None for process in scaled_out.processes)
    assert "Traceback" not in scaled_out.logs
    assert_logs_are_private(scaled_out)


def test_builds_wait_for_a_storage_that_is_down_and_crashes_do_not(scaled_out, s3):
    build = crashy.UNSTRIPPED.read_bytes()
    scaled_out.site.upload_build(crashy.DYLIB)
    (stored,) = scaled_out.api.get(f"builds/{crashy.UUID}/").json()["files"]
    for worker in scaled_out.workers:
        worker.stop()
    accepted = scaled_out.api.post("builds/", content=build).json()

    with down(s3):
        assert_asks_to_retry(scaled_out.api.post("builds/", content=build))
        assert_asks_to_retry(scaled_out.api.get(stored["url"]))
        assert scaled_out.health().json()["storage"] == "down"
        scaled_out.workers[0].start()
        eventually(
            lambda: "tried again" in (scaled_out.api.get(accepted["url"]).json()["detail"] or "")
        )
        assert scaled_out.site.upload(report(0))["status"] == "processed"

    assert scaled_out.site.finished(accepted)["status"] == "processed"
    eventually(lambda: scaled_out.health().status_code == 200, pause=0.5)


def test_health_fails_while_no_worker_takes_the_jobs(tmp_path, outside_parts):
    with ScaledOut(tmp_path, **outside_parts, CRASHBOARD_MAX_PENDING_SECONDS="1") as setup:
        for worker in setup.workers:
            worker.stop()
        setup.api.post(UPLOADS, content=report(0))
        eventually(lambda: setup.health().json()["jobs"] == "stalled")
        setup.workers[0].start()
        eventually(lambda: setup.health().status_code == 200)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = [needs.program("mount"), "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        needs.unavailable("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_never_a_false_success(small_disk):
    def padded(number):
        return f"{report(number)}\n{os.urandom(20_000).hex()}\n"

    with Alone(small_disk) as setup:
        acknowledged = [setup.site.upload(report(0))["id"]]
        with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(4096))
        assert shutil.disk_usage(small_disk).free == 0

        # The write-ahead log has some room of its own left.
        responses = [setup.api.post(UPLOADS, content=padded(n)) for n in range(1, 150)]
        acknowledged += [response.json()["id"] for response in responses if response.is_success]
        refused = [response for response in responses if not response.is_success]
        assert refused
        for response in refused:
            assert_asks_to_retry(response)
        assert_asks_to_retry(setup.api.post("builds/", content=crashy.UNSTRIPPED.read_bytes()))
        assert setup.health().json()["storage"] == "down"
        assert setup.site.issues()

        (small_disk / "ballast").unlink()

        acknowledged.append(setup.site.upload(padded(999))["id"])
        assert_counted_once(setup, acknowledged)
        assert "Traceback" not in setup.logs
        assert_logs_are_private(setup)
