"""Sessions, as SDKs report them and as teams post them."""

import uuid

from ingest.releases import sessions as counters
from ingest.releases import usage
from ingest.releases.sessions import Group, Outcome, Update


def add_sessions(
    project, version, day, sessions, crashed=0, os_name="", os_version="", environment=""
):
    group = Group(project.pk, day, version, environment, os_name, os_version)
    outcomes = {Outcome.HEALTHY: sessions - crashed, Outcome.CRASHED: crashed}
    counters.count([Update(uuid.uuid4().hex, group, outcomes)])


def post_usage(project, version, day, sessions, os_name="", os_version=""):
    usage.replace(project, [usage.Row(day, version, os_name, os_version, sessions)])
