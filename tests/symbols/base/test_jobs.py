"""The work list, tried on uploads of builds, which are the plainest jobs."""

import errno
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import DatabaseError, OperationalError, connection, transaction
from django.utils import timezone

from symbols.base import jobs
from symbols.base.errors import OutageError
from symbols.base.jobs import LEASE_TIME, WAITING, drain, due, finish, requeue, stop
from symbols.base.outages import is_outage
from symbols.models import BuildUpload
from tests.support.servers import eventually

pytestmark = pytest.mark.django_db
threaded = pytest.mark.django_db(transaction=True)


class Killed(BaseException):
    """Ends the work as a kill would, with no handler's help."""


def add(*names):
    for age, name in enumerate(reversed(names)):
        BuildUpload.objects.create(name=name, size=1, due_at=timezone.now() - timedelta(age))


def uploads():
    return BuildUpload.objects.all()


def states():
    return {job.name: (job.status, job.attempts) for job in uploads()}


def let_time_pass():
    uploads().exclude(due_at=None).update(due_at=timezone.now())


class Work:
    """Finishes what it is given, unless one of the names is in `errors`."""

    def __init__(self, **errors):
        self.errors, self.given, self.done = errors, [], []

    def __call__(self, lease):
        self.given.append([job.name for job in lease.jobs])
        for job in lease.jobs:
            if job.name in self.errors:
                raise self.errors[job.name]
        with transaction.atomic():
            self.done += [job.name for job in lease.still_held()]
            finish(lease.rows(), BuildUpload.Status.PROCESSED)


def in_thread(function, *arguments):
    try:
        return function(*arguments)
    finally:
        connection.close()


def test_jobs_are_done_once_in_batches_and_oldest_first():
    add(*"abcde")

    assert drain(uploads(), work := Work(), batch_size=2) == 5
    assert work.given == [["a", "b"], ["c", "d"], ["e"]]
    assert drain(uploads(), work) == 0


def test_a_killed_workers_job_waits_for_its_lease_and_no_longer():
    add("a")
    with pytest.raises(Killed):
        drain(uploads(), Work(a=Killed()))

    assert drain(uploads(), Work()) == 0
    assert uploads().get().due_at <= timezone.now() + LEASE_TIME
    let_time_pass()
    assert drain(uploads(), Work()) == 1
    assert states() == {"a": ("processed", 2)}


@pytest.mark.parametrize("interrupt", [let_time_pass, lambda: requeue(uploads())])
def test_a_worker_that_was_overtaken_writes_nothing(interrupt):
    add("a")
    slow, quick = Work(), Work()

    def overtaken(lease):
        interrupt()
        drain(uploads(), quick)
        slow(lease)

    drain(uploads(), overtaken)

    assert (slow.done, quick.done) == ([], ["a"])


def test_a_failed_batch_is_tried_singly_and_its_bad_job_three_times(caplog):
    caplog.set_level(logging.CRITICAL)  # pytest-xdist cannot pass on a log with a lone surrogate.
    add("a", "bad", "c")

    drain(uploads(), work := Work(bad=ValueError("no \0good \ud800")), batch_size=10)

    assert work.given[0] == ["a", "bad", "c"]
    assert sorted(work.given[1:]) == [["a"], ["bad"], ["bad"], ["bad"], ["c"]]
    assert dict(uploads().values_list("name", "detail")) == {
        "a": "",
        "bad": "Failed three times: ValueError: no good ?",
        "c": "",
    }
    assert sorted(work.done) == ["a", "c"]


def test_a_job_does_not_learn_the_error_of_its_batch():
    add("a", "bad")
    errors = iter([ValueError("someone's crash"), Killed()])

    def work(lease):
        raise next(errors)

    with pytest.raises(Killed):
        drain(uploads(), work, batch_size=10)

    assert set(uploads().values_list("detail", flat=True)) == {""}


def test_a_job_that_kills_three_workers_fails_until_it_is_requeued():
    add("a")
    for _ in range(3):
        with pytest.raises(Killed):
            drain(uploads(), Work(a=Killed()))
        let_time_pass()

    assert drain(uploads(), Work()) == 0
    assert uploads().get().detail == "Failed three times: its worker stopped"
    requeue(uploads())
    drain(uploads(), Work())
    assert states() == {"a": ("processed", 1)}


@pytest.mark.parametrize(
    "outage", [OutageError("s3.internal"), OperationalError(), OSError(errno.ENOSPC, "full")]
)
def test_an_outage_costs_no_attempt(outage):
    add("a", "b")
    for _ in range(10):
        let_time_pass()
        assert drain(uploads(), Work(a=outage), batch_size=2) == 2

    assert states() == {"a": ("pending", 0), "b": ("pending", 0)}
    assert set(uploads().values_list("detail", flat=True)) == {WAITING}
    assert not due(uploads()).exists()


def test_a_statement_that_can_never_work_is_no_outage():
    with pytest.raises(DatabaseError) as raised, transaction.atomic(), connection.cursor() as sql:
        sql.execute("SELECT " + ", ".join(["1"] * 3000))

    assert isinstance(raised.value, OperationalError)
    assert not is_outage(raised.value)


@threaded
def test_a_live_worker_keeps_its_lease(monkeypatch):
    monkeypatch.setattr(jobs, "LEASE_TIME", timedelta(seconds=0.3))
    add("a")

    def slow(lease):
        first = lease.jobs[0].due_at
        eventually(lambda: uploads().get().due_at > first + 2 * jobs.LEASE_TIME)
        Work()(lease)

    drain(uploads(), slow)

    assert states() == {"a": ("processed", 1)}


@threaded
def test_workers_side_by_side_share_the_jobs():
    names = [f"job-{number}" for number in range(60)]
    add(*names)
    work = Work()

    with ThreadPoolExecutor(4) as pool:
        runs = [
            pool.submit(in_thread, lambda: drain(uploads(), work, batch_size=3)) for _ in range(4)
        ]

    assert sum(run.result() for run in runs) == len(names)
    assert sorted(work.done) == sorted(names)


def test_a_stop_hands_back_the_job_in_hand_and_claims_no_more(monkeypatch):
    monkeypatch.setattr(jobs, "_stopping", threading.Event())
    add("a", "b")
    work = Work()

    def stopped(lease):
        stop(grace_seconds=0)
        work(lease)

    assert drain(uploads(), stopped) == 1
    assert work.done == []
    assert states() == {"a": ("pending", 0), "b": ("pending", 0)}
    assert due(uploads()).count() == 2


@pytest.mark.parametrize(("seconds", "is_due"), [(-1, True), (60, False), (None, False)])
def test_a_poll_sees_only_a_job_whose_time_has_come(seconds, is_due):
    due_at = seconds and timezone.now() + timedelta(seconds=seconds)
    BuildUpload.objects.create(name="a", size=1, due_at=due_at)
    assert jobs.has_due(BuildUpload) == due(uploads()).exists() == is_due
