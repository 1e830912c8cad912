"""A crash that got a 2xx is never lost and never counted twice."""

import random

import pytest

from tests.production.load import BUGS, Load, assert_counted_once, report
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

UPLOADS, KILLS = 2000, 10
#: Stands in for a file that makes a reader run out of memory, until `cured` exists.
POISON = """
import os
from ingest import compression

def decompress(data, *arguments, original=compression.decompress):
    data = original(data, *arguments)
    if b"poison" in data and not os.path.exists({cured!r}):
        os.kill(os.getpid(), 9)
    return data

compression.decompress = decompress
"""


def test_kills_under_load_lose_nothing_and_count_nothing_twice(start):
    seed = random.randrange(10**6)
    print(f"seed {seed}")
    chance = random.Random(seed)
    roles = chance.sample(["web", "worker"] * (KILLS // 2), KILLS)
    step = UPLOADS // KILLS

    with start() as setup:
        with Load(setup, UPLOADS, held=True) as load:
            for done, role in zip(range(0, UPLOADS, step), roles, strict=True):
                load.allowed = done + step
                moment = done + chance.randrange(step // 4, step // 2)
                eventually(lambda at=moment: setup.revive() or load.has_reached(at), pause=0.005)
                setup.kill(role, chance)
                # Each kill hits a set-up that is at work again, not one that is still starting.
                eventually(lambda: setup.revive() or load.has_reached(load.allowed))
                eventually(lambda: setup.revive() or setup.pending() < step // 2, pause=0.25)

        assert len(set(load.acknowledged.values())) == UPLOADS
        assert_counted_once(setup, load.acknowledged.values())
        assert [issue["count"] for issue in setup.site.issues()] == [UPLOADS // BUGS] * BUGS


def test_an_upload_that_kills_its_worker_blocks_no_other_and_can_be_retried(start, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(POISON.format(cured=str(tmp_path / "cured")))

    def write(number):
        return report(number).replace("main", "poison" if number == 20 else "main")

    with start(PYTHONPATH=str(tmp_path)) as setup:
        with Load(setup, 60, write) as load:
            pass
        setup.wait_until_idle()
        uploads = setup.api.get("projects/default/uploads/", params={"limit": 100}).json()
        (failed,) = [upload for upload in uploads["results"] if upload["status"] != "processed"]
        assert failed["id"] == load.acknowledged[20]
        assert failed["detail"] == "Failed three times: its worker stopped"
        assert setup.metrics()['crashboard_jobs{queue="crashes",status="failed"}'] == 1
        assert setup.health().status_code == 200

        (tmp_path / "cured").touch()
        assert "crashes: 1 requeued" in setup.run("retry")

        assert_counted_once(setup, load.acknowledged.values())
