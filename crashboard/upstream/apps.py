from django.apps import AppConfig

from ingest.issues.signals import family_changed, split_off


class UpstreamConfig(AppConfig):
    name = "crashboard.upstream"

    def ready(self) -> None:
        from crashboard.upstream.filing_homes import copy_to_part, show_on_survivor

        split_off.connect(copy_to_part)
        family_changed.connect(show_on_survivor)
