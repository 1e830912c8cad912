"""Crashes at chosen times and on chosen systems, through the real pipeline."""

from datetime import timedelta

from django.utils import timezone

from tests.support.crashes import backtrace, crash, tombstone


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def on_android(project, *frames, ago=0, tags=None, app_version="", **report):
    text = tombstone(*frames, at=f"{days_ago(ago):%Y-%m-%d %H:%M:%S.%f}+0000", **report)
    return crash(project, text, tags=tags or {}, app_version=app_version)


def on_ios(project, *functions, os="", ago=0, **metadata):
    moment = days_ago(ago).isoformat()
    return crash(project, backtrace(*functions), os_version=os, occurred_at=moment, **metadata)
