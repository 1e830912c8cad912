from celery import shared_task

from crashboard.alerts.triggers import checking, releases, sessions, spikes


@shared_task
def check_arrivals() -> None:
    checking.check_pending()


@shared_task
def check_releases() -> None:
    releases.check_watched()


@shared_task
def follow_traffic() -> None:
    sessions.take_samples()
    spikes.note_calm()
