from django.apps import AppConfig
from django.db.models.signals import post_save

from ingest.issues.signals import (
    assigned,
    commented,
    crashes_arrived,
    split_off,
    symbols_brought_news,
)


class TriggersConfig(AppConfig):
    name = "crashboard.alerts.triggers"

    def ready(self) -> None:
        from crashboard.alerts.triggers import arrivals, people, releases, spikes

        crashes_arrived.connect(arrivals.note)
        symbols_brought_news.connect(arrivals.note_again)
        split_off.connect(spikes.copy_to_part)
        post_save.connect(releases.note_channel, sender="alerts.Channel")
        assigned.connect(people.tell_assignee)
        commented.connect(people.tell_mentioned)
