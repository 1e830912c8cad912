import json
from uuid import uuid4

import msgpack
import pytest

from ingest import pipeline
from ingest.models import Project
from ingest.uploads.receive import receive_upload
from tests.ingest.formats.samples import TOMBSTONE, names, only, protobuf_tombstone, refusal
from tests.support import crashy
from tests.support.crashes import crash as store
from tests.support.crashes import upload
from tests.support.envelopes import DUMP, dump, envelope, item
from tests.support.minidumps import true_dump
from tests.support.sentry_events import ANDROID, enveloped, event, ndk, tombstone_item


def part(name, data):
    return item("attachment", data, filename=name)


def crashpad(*parts, **annotations):
    fields = part("__crashpad-annotations", json.dumps(annotations).encode())
    return only(envelope(dump(true_dump().data), fields, *parts))


def test_an_event_with_its_tombstone_has_the_tombstone_s_stack_and_the_event_s_facts():
    sent = ndk(environment="beta", user={"id": "install-7"}, breadcrumbs=[{"message": "paid"}])

    crash = only(enveloped(sent, tombstone_item(protobuf_tombstone())))

    assert names(crash.frames) == names(only(TOMBSTONE).frames)
    assert (crash.fault_address, crash.thread_name) == (0x18, "Worker-2")
    assert (crash.device, crash.app_version, crash.install) == ("Pixel 9", "1.2.0", "install-7")
    assert (crash.identity, crash.log[0].text) == (sent["event_id"], "paid")


def test_an_event_with_its_minidump_keeps_both_stacks_for_the_walk():
    sent = ndk()

    crash = only(enveloped(sent, dump(true_dump().data)))

    assert [frame.image_offset for frame in crash.frames] == crashy.PCS
    assert crash.dump.arch == "arm64"
    assert crash.fault_address == only(true_dump().data).fault_address
    assert (crash.identity, crash.os_version) == (sent["event_id"], "15")


def test_a_dump_that_arrives_alone_has_the_envelope_s_id():
    event_id = uuid4()

    assert only(envelope(dump(true_dump().data), event_id=str(event_id))).identity == event_id.hex


@pytest.mark.parametrize("attachment", [dump(DUMP), dump(b""), tombstone_item(b"\x08junk")])
def test_a_damaged_attachment_loses_no_usable_event(attachment):
    crash = only(enveloped(ndk(), attachment))

    assert len(crash.frames) == 5
    assert crash.notes[0].startswith("An attachment was not read.")


def test_a_damaged_dump_is_named_where_the_event_says_nothing():
    assert "minidump" in refusal(enveloped(event("native"), dump(DUMP)))


def test_a_damaged_event_loses_no_dump():
    assert only(envelope(item("event", b"{broken"), dump(true_dump().data))).signal == "SIGSEGV"


def test_crashpad_s_parts():
    crumbs = [msgpack.packb({"timestamp": 1.78e9 + n, "message": str(n)}) for n in range(4)]

    crash = crashpad(
        part(
            "__sentry-event",
            msgpack.packb({"release": "app@3.0", "contexts": ANDROID, "tags": {"flavor": "demo"}}),
        ),
        part("__sentry-breadcrumb1", crumbs[2] + crumbs[3][:-1]),
        part("__sentry-breadcrumb2", crumbs[0] + crumbs[1] + b"\xc1"),
        guid="install-7",
    )

    assert (crash.app_version, crash.device, crash.install) == ("3.0", "Pixel 9", "install-7")
    assert crash.tags == {"flavor": "demo"}
    assert [line.text for line in crash.log] == ["0", "1", "2"]


def test_crashpad_s_annotations():
    fields = {
        "sentry": '{"environment": "beta"}',
        "sentry[release]": "app@3.0",
        "sentry[tags][flavor]": "demo",
        "sentry[user][email]": "ann@example.com",
        "scene": "harbour",
    }

    crash = crashpad(**fields)

    assert (crash.app_version, crash.tags) == ("3.0", {"environment": "beta", "flavor": "demo"})
    assert [line.text for line in crash.log] == ["scene: harbour"]
    assert crash.identity == only(true_dump().data).identity


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("together", [False, True])
def test_an_sdk_s_tombstone_and_the_same_one_pasted_are_one_crash(project, order, together):
    attached = enveloped(ndk(), tombstone_item(protobuf_tombstone()))

    for data in [attached, TOMBSTONE.encode()][::order]:
        receive_upload(project, [data])
        if not together:
            pipeline.process_pending()
    pipeline.process_pending()

    assert project.crashes.get().facts.app_version == "1.2.0"


def test_an_event_id_stays_one_crash_when_its_tombstone_follows(project):
    sent = ndk()

    first = store(project, enveloped(sent))
    upload(project, envelope(tombstone_item(protobuf_tombstone()), event_id=sent["event_id"]))
    upload(project, TOMBSTONE)

    assert project.crashes.get() == first


def test_another_project_s_tombstone_is_no_repeat(project):
    other = Project.objects.create(slug="other", name="Other")
    upload(other, enveloped(ndk(), tombstone_item(protobuf_tombstone())))

    upload(project, TOMBSTONE)

    assert project.crashes.count() == 1
