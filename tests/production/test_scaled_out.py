"""Web, two prefork workers and the scheduler, on PostgreSQL, Redis and S3."""

import re
import signal
from contextlib import ExitStack

import httpx
import pytest

from tests.production.load import Load, assert_counted_once
from tests.production.setups import ScaledOut
from tests.support import crashy
from tests.support.crashes import tombstone
from tests.support.servers import (
    Installation,
    api_client,
    eventually,
    free_port,
    is_alive,
    is_listening,
    sign_in,
)


@pytest.mark.slow
def test_parts_that_start_together_on_an_empty_database_migrate_it_once(outside_parts, tmp_path):
    with ScaledOut(tmp_path, migrates=True, **outside_parts) as setup:
        assert setup.site.upload(tombstone("first_bug"))["status"] == "processed"
        assert len(re.findall("with the password", setup.logs)) == 1
        assert len(setup.logs.splitlines()) == 1, setup.logs


@pytest.mark.slow
def test_the_main_job_is_done_across_machines(scaled_out, s3, tmp_path):
    site, (first, second) = scaled_out.site, scaled_out.workers

    # One worker indexes the build, and the scheduler sees to the crash that came before it.
    second.stop()
    (early,) = site.upload(crashy.tombstone(pid=1))["crashes"]
    assert early["frames"][0]["status"] == "missing_build"
    assert site.upload_build(crashy.UNSTRIPPED)["builds"][0]["build_id"] == crashy.BUILD_ID
    eventually(lambda: site.issues(q="read_tensor"))
    folders = ["files", "indexes", "uploads"]
    eventually(lambda: sorted(name.split("/")[0] for name in s3.files(scaled_out.env)) == folders)
    assert not list(tmp_path.glob("*/builds"))

    # The other has never seen the build, and gets its index through S3.
    first.stop()
    second.start()
    (late,) = site.upload(crashy.tombstone(crashy.PCS[1:], pid=2))["crashes"]
    assert [frame["function"] for frame in late["frames"]] == crashy.FUNCTIONS[1:]
    assert list((tmp_path / "worker-2/cache/indexes").iterdir())

    (file,) = scaled_out.api.get(f"builds/{crashy.BUILD_ID}/").json()["files"]
    download = scaled_out.api.get(file["url"])
    assert download.content == crashy.UNSTRIPPED.read_bytes()

    scaled_out.run("subscribe", "team@example.com", "--project", "default")
    site.upload(tombstone("another_bug"))
    scaled_out.run("digest", "--now")
    assert eventually(lambda: list(tmp_path.glob("*/mail/*.eml")))

    assert scaled_out.health().json()["status"] == "ok"
    scaled_out.assert_counts_agree()
    assert len(scaled_out.logs.splitlines()) == 1, scaled_out.logs


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_each_command_takes_its_processes_with_it(scaled_out, how):
    with Load(scaled_out, 40) as load:
        pass
    assert_counted_once(scaled_out, load.acknowledged.values())
    family = [child for process in scaled_out.processes for child in process.descendants()]

    for process in scaled_out.processes:
        process.popen.send_signal(how)
    statuses = {process.popen.wait(60) for process in scaled_out.processes}

    assert statuses == {0 if how == signal.SIGTERM else -how}
    eventually(lambda: not any(map(is_alive, family)))
    eventually(lambda: not is_listening(scaled_out.port))
    assert len(scaled_out.logs.splitlines()) == 1, scaled_out.logs


@pytest.mark.slow
def test_a_session_is_good_on_every_web_machine(scaled_out, tmp_path):
    password = re.search(r"with the password (\S+)", scaled_out.logs)[1]
    with httpx.Client(base_url=scaled_out.url, trust_env=False, timeout=60) as browser:
        sign_in(browser, password)
        scaled_out.web.stop()
        scaled_out.web.options["env"]["CRASHBOARD_DATA"] = str(tmp_path / "another-machine")
        scaled_out.web.start()
        eventually(lambda: is_listening(scaled_out.port))

        assert browser.get("/projects/default/").status_code == 200


@pytest.mark.slow
def test_the_parts_also_run_on_sqlite_in_one_folder(redis, tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    shared = Installation(tmp_path / "data", CRASHBOARD_URL=url, **redis.new_broker())
    with ExitStack() as stack:
        web, worker = shared.process("web", "--port", port), shared.process("worker")
        for process in (web, worker):
            stack.callback(process.start().stop)
        token = shared.run("token", "--scope", "admin")
        api = stack.enter_context(api_client(url, token))
        eventually(lambda: is_listening(port))

        upload = api.post("projects/default/uploads/", content=crashy.tombstone()).json()

        assert eventually(lambda: api.get(upload["url"]).json()["crashes"])
        assert all("CRASHBOARD_SECRET_KEY" in process.output for process in (web, worker))


def test_the_parts_refuse_the_broker_that_reaches_no_other_process(tmp_path):
    installation = Installation(tmp_path / "data")
    for command in ("web", "worker", "scheduler"):
        result = installation.attempt(command)
        assert result.returncode == 1
        assert "Set CELERY_BROKER_URL" in result.stderr
