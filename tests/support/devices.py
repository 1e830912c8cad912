"""A small list in the form of Google Play's, and events from Android devices."""

from tests.support import crashes, sentry_events

HEADER = "Retail Branding,Marketing Name,Device,Model"
ROWS = [
    ",,AD681H,Smartfren AD681H",
    "Google,Pixel 9,tokay,Pixel 9",
    "Google,Pixel 9,tokay,Pixel 9",
    "Google,Pixel 9 Pro,caiman,Pixel 9 Pro",
    "Samsung,Galaxy S23 Ultra,dm3q,SM-S918B",
    "Samsung,Galaxy S23 Ultra,dm3q,SM-S918U",
    'Acme,"Tab 10"", Café",tab10,T10',
]


def csv_text(*rows):
    return "".join(f"{line}\r\n" for line in (HEADER, *(rows or ROWS)))


def as_downloaded(*rows):
    return csv_text(*rows).encode("utf-16")


def sdk_event(model, function="com.example.Main.run:1", **device):
    event = sentry_events.java(function)
    event["contexts"] = sentry_events.ANDROID | {"device": {"model": model, **device}}
    return sentry_events.bare(event)


def sdk_crash(project, model, **fields):
    return crashes.crash(project, sdk_event(model, **fields))
