from django.apps import AppConfig

from ingest.issues.signals import crashes_arrived


class DevicesConfig(AppConfig):
    name = "crashboard.devices"

    def ready(self) -> None:
        from crashboard.devices import makers

        crashes_arrived.connect(makers.note)
