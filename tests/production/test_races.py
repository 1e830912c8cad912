"""Counts stay exact while uploads race each other, a merge and late symbols."""

import pytest

from tests.production.load import BUGS, Load, assert_counted_once
from tests.support import crashes, crashy
from tests.support.servers import eventually

pytestmark = pytest.mark.slow


def test_racing_first_crashes_make_one_issue(start):
    # Eight clients send each new bug at the same moment, by eight different stacks.
    def write(number):
        return crashes.backtrace(f"bug_{number // 8}", f"caller_{number}", slide=number)

    with start() as setup:
        with Load(setup, 400, write, held=True) as load:
            for allowed in range(8, 401, 8):
                load.allowed = allowed
                eventually(lambda: load.has_reached(load.allowed), pause=0.005)

        assert_counted_once(setup, load.acknowledged.values())
        assert [issue["count"] for issue in setup.site.issues(limit=100)] == [8] * 50


def test_merges_under_load_keep_counts_exact(start):
    with start() as setup:
        with Load(setup, 600, held=True) as load:
            load.allowed = 100
            eventually(lambda: len(setup.site.issues()) == BUGS)
            survivor, *others = (issue["id"] for issue in setup.site.issues())
            for other in others[:9]:
                load.allowed += 50
                eventually(lambda: load.has_reached(load.allowed - 25), pause=0.005)
                setup.api.post(
                    f"issues/{survivor}/merge/", json={"issues": [other]}
                ).raise_for_status()

        assert_counted_once(setup, load.acknowledged.values())
        assert [issue["count"] for issue in setup.site.issues(sort="count")] == [300] + [30] * 10


def test_late_symbols_under_load_keep_counts_exact(start):
    # Three places in one function are three bugs until the build names them.
    def write(number):
        return crashy.tombstone([crashy.PCS[3] - 4 * (number % 3), crashy.PCS[4]], pid=number + 1)

    with start() as setup:
        setup.site.turn_joining_off()
        with Load(setup, 1000, write, held=True) as load:
            load.allowed = 100
            eventually(lambda: len(setup.site.issues()) == 3)
            setup.api.post("builds/", content=crashy.UNSTRIPPED.read_bytes()).raise_for_status()

            def is_regrouped():
                load.allowed = min(load.allowed + 16, 900)
                return len(setup.site.issues()) == 1

            eventually(is_regrouped, pause=0.1)

        assert_counted_once(setup, load.acknowledged.values())
        (issue,) = setup.site.issues()
        assert (issue["count"], "Model::run" in issue["title"]) == (1000, True)
