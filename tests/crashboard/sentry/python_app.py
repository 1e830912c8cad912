"""A program with Sentry's Python SDK: it handles one error, and dies of another."""

import sys

import sentry_sdk
from sentry_sdk.sessions import track_session

sentry_sdk.init(
    sys.argv[1],
    release="com.example.player@3.1.0+7",
    environment="beta",
    traces_sample_rate=1,
    shutdown_timeout=90,
    auto_enabling_integrations=False,
)


def load_track():
    raise LookupError("no such track")


for _ in range(3):
    with sentry_sdk.isolation_scope() as scope, track_session(scope, session_mode="request"):
        pass
sentry_sdk.start_session()
try:
    load_track()
except LookupError:
    sentry_sdk.capture_exception()
sentry_sdk.flush()
# By now the SDK has been told to keep these to itself.
with sentry_sdk.start_span(name="play"):
    pass
sentry_sdk.get_isolation_scope().add_attachment(bytes=b"a private log", filename="app.log")
load_track()
