"""Hashes and names that stored rows depend on, with the values that release 0.1.0 gave them.

A rename or a reordered field that changes one would make old crashes look new. Do not update a
value here without a migration.
"""

import json
import zlib

import pytest

from crashboard.accounts.models import Token
from crashboard.celery import app
from ingest.crash import Addressing, Crash, Frame, InlinedCall, Platform
from ingest.facts import Facts
from ingest.grouping import Decision, hash_trace
from ingest.models import Environment, Project, Trace, packing
from ingest.uploads.receive import receive_upload
from tests.support import needs
from tests.support.crashes import crash

REPORTS = needs.ROOT / "tests" / "fixtures" / "reports"


@pytest.mark.parametrize(
    ("name", "trace_hash", "signature_key", "identity"),
    [
        (
            "tombstone.txt",
            "3ea709e62296ef0c209edc5ea7897811",
            "02f5cd98f5fc59155946ec19c5067b48",
            "97093e68ed47314be9e69ee42c28cffb",
        ),
        (
            "apple.crash",
            "c5ba6244b683e61e675e74cf3cc94f21",
            "1d7cdd127b9ba28b061bec2bf5ea0902",
            "223eb5a0bf2200c2a7650430f876c4bd",
        ),
        (
            "apple.ips",
            "c5ba6244b683e61e675e74cf3cc94f21",
            "1d7cdd127b9ba28b061bec2bf5ea0902",
            "223eb5a0bf2200c2a7650430f876c4bd",
        ),
        ("lldb.txt", "52e1665116f77dabad5456722a056cdd", "b9e970af2edec6dd017b1af524081ae7", None),
    ],
)
def test_a_report_keeps_its_hashes(project, name, trace_hash, signature_key, identity):
    stored = crash(project, (REPORTS / name).read_bytes())

    assert stored.trace.digest == trace_hash
    assert stored.signature.key == signature_key
    assert (stored.identity and stored.identity.hex) == identity


def stack_with_an_inlined_call():
    inlined = InlinedCall(function="Pen::press", file="pen.h", line=7)
    frame = Frame("libink.so", image_offset=0x10, function="draw", file="ink.cc", line=3)
    frame.inlined = [inlined]
    return Crash("ndk-stack", Addressing.ELF, Platform.ANDROID, frames=[frame])


def test_an_inlined_call_keeps_its_class_name_and_fields():
    assert hash_trace(stack_with_an_inlined_call()) == "c40214dda005d08846ad1c8413f178cd"


def test_a_packed_stack_keeps_its_field_names():
    packed = zlib.decompress(packing.pack(stack_with_an_inlined_call()))

    assert json.loads(packed) == {
        "format": "ndk-stack",
        "addressing": "elf",
        "platform": "android",
        "frames": [
            {
                "module": "libink.so",
                "image_offset": 16,
                "function": "draw",
                "file": "ink.cc",
                "line": 3,
                "inlined": [{"function": "Pen::press", "file": "pen.h", "line": 7}],
            }
        ],
        "exception_frames": [],
        "instructions": [],
    }


def test_facts_keep_their_field_order(db):
    facts = Facts(
        os_name="iOS",
        os_version="26.4",
        os_build="23E5207q",
        beta=True,
        app_version="2.0",
        device="iPhone17,3",
        arch="arm64",
        emulator=False,
        tags=("model:small",),
    )

    Environment.ids_for([facts])

    assert Environment.objects.get().digest == "c1187bf4dbae216791156c7c27f0cd61"


def test_decisions_keep_their_field_order():
    trace = Trace(packed_decisions=[[2, True, "It is the first named frame."]])

    assert trace.decisions == [Decision(frame=2, kept=True, reason="It is the first named frame.")]


def test_an_upload_keeps_the_key_that_recognises_a_repeat(project):
    by_content, _ = receive_upload(project, [b"a report"], metadata={"device": "Pixel 9"})
    by_header, _ = receive_upload(project, [b"a report"], idempotency_key="retry-1")

    assert by_content.key == "a8419869f347c2771975d29be0d2cd97"
    assert by_header.key == "9c690b4bd80d047ff00663a0fe7e367e"


def test_unchanged_rules_keep_their_fingerprint(monkeypatch):
    monkeypatch.setattr("ingest.models.projects.RULES_VERSION", 1)
    project = Project(skip_patterns="acme::log::*", prefix_patterns="acme::Buffer::*")

    assert project.rules_fingerprint == "5a529cdcad8cfc8c6247f218209c26fb"


def test_a_token_keeps_its_hash():
    stored = "2a8e092d2c2b99c2de1d1d2436e653a61a1954fcae295789a01d994975e985e2"

    assert Token.hash_of("cb_example") == stored


def test_tasks_keep_their_names_and_queues():
    app.loader.import_default_modules()
    queues = {name: app.amqp.router.route({}, name)["queue"].name for name in app.tasks}

    assert queues.items() >= {
        ("ingest.tasks.process_uploads", "crashes"),
        ("ingest.tasks.refresh_traces", "regrouping"),
        ("symbols.tasks.index_builds", "builds"),
        ("crashboard.digests.tasks.send_digests", "mail"),
        ("ingest.tasks.find_outdated_traces", "periodic"),
        ("ingest.tasks.start_new_day", "periodic"),
        ("ingest.tasks.prune", "periodic"),
        ("crashboard.digests.tasks.schedule_digests", "periodic"),
    }
