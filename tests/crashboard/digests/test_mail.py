"""The bytes that the mail server receives."""

import re
from email import message_from_bytes, policy

import pytest

from crashboard.digests import scheduling, sending
from crashboard.digests.models import Digest
from ingest.models import Issue
from tests.support.crashes import backtrace, crash, tombstone, upload

pytestmark = pytest.mark.usefixtures("subscription")

ABORT = "0000000000001000  /apex/com.android.runtime/lib64/bionic/libc.so (abort+164)"


def test_an_entry_has_frames_os_versions_count_owner_and_link(project, settings, next_round):
    frames = ("xnn_run_operator", "Model::run(int, char const*)", "Player::tick()", "too_deep")
    for os in ("15", "16", "16"):
        issue = crash(project, tombstone(ABORT, *frames, os=os)).issue
    (mail,) = next_round()

    assert mail.recipients == ["team@example.com"]
    assert (
        mail.subject == "[Example App] 1 new signature: Abort in xnn_run_operator from Model::run"
    )
    assert [part.get_content_type() for part in mail.message.walk()] == [
        "multipart/alternative",
        "text/plain",
        "text/html",
    ]
    assert (
        "* Abort in xnn_run_operator from Model::run\n"
        "  APP-1, SIGSEGV, 3 crashes\n"
        "    #1 xnn_run_operator  in libapp.so\n"
        "    #2 Model::run  in libapp.so\n"
        "    #3 Player::tick  in libapp.so\n"
        "  OS: Android 16 (2), Android 15 (1)\n"
        "  Owner: XNNPACK\n"
        f"  {settings.CRASHBOARD_URL}/issues/{issue.pk}/\n"
    ) in mail.text
    for fact in (
        "3 crashes",
        "Model::run",
        "Android 16 (2)",
        "XNNPACK",
        f'href="{settings.CRASHBOARD_URL}/issues/{issue.pk}/"',
    ):
        assert fact in mail.html


def test_unnamed_frames_do_not_crowd_out_the_named_ones(project, next_round):
    unnamed = [f"___lldb_unnamed_symbol{number}" for number in range(5)]
    upload(project, backtrace(*unnamed, "BNNSFilterApply", module="libBNNS.dylib"))
    assert "#0 (no name)  in libBNNS.dylib\n    #5 BNNSFilterApply" in next_round()[0].text


def test_an_unknown_os_version_is_called_that(project, next_round):
    upload(project, backtrace("render"))
    assert "OS: unknown iOS version (1)" in next_round()[0].text


def test_the_html_needs_nothing_that_mail_clients_drop(project, next_round):
    upload(project, tombstone("decode"))
    assert not re.search(r"<(svg|img|link|style|script)|var\(|display:", next_round()[0].html)


def test_headers_mark_the_mail_as_automatic_and_identify_it(project, next_round):
    upload(project, tombstone("decode"))
    message = next_round()[0].message
    assert message["Auto-Submitted"] == "auto-generated"
    assert message["X-Auto-Response-Suppress"] == "All"
    assert message["Message-ID"] == f"<{Digest.objects.get().pk.hex}@127.0.0.1>"
    assert message["List-Id"] == "<app.digest.127.0.0.1>"


def test_a_long_unsubscribe_link_stays_whole(project, subscription, settings, next_round):
    settings.CRASHBOARD_URL = "https://crashes.a-rather-long-department-name.example.com"
    upload(project, tombstone("decode"))
    (mail,) = next_round()
    url = f"{settings.CRASHBOARD_URL}/unsubscribe/{subscription.token}/"
    assert f"\r\nList-Unsubscribe: <{url}>\r\n".encode() in mail.raw
    assert b"\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n" in mail.raw
    assert url in mail.text
    assert url in mail.html


def test_one_click_is_not_offered_over_plain_http(project, next_round):
    upload(project, tombstone("decode"))
    (mail,) = next_round()
    assert b"\r\nList-Unsubscribe: <http://" in mail.raw
    assert b"List-Unsubscribe-Post" not in mail.raw


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("a\r\nBcc: thief@example.com\r\n\r\nbody", "a Bcc: thief@example.com body"),
        ("a\x85Bcc: b\u2028c\x0bd\x1b[31m\u202e", "a Bcc: b c d [31m"),
        ("=?utf-8?q?a=0D=0ABcc=3A_thief@example.com?=", None),
        ("<img src=x> & {{ 7|add:7 }}", None),
        ("Größe 模型 🙂", None),
    ],
)
def test_crash_text_stays_text(project, next_round, title, shown):
    upload(project, tombstone("decode"))
    Issue.objects.update(title=title)
    (mail,) = next_round()

    assert mail.recipients == ["team@example.com"]
    assert "Bcc" not in mail.message
    assert mail.raw.partition(b"\r\n\r\n")[0].isascii()
    assert mail.subject == f"[Example App] 1 new signature: {shown or title}"
    assert mail.titles == [shown or title]
    assert "<img" not in mail.html


def test_frames_metadata_and_the_projects_name_stay_text(project, next_round):
    project.name = "App\nBcc: thief@example.com <u>"
    project.save(update_fields=["name"])
    upload(project, backtrace("decode", module="<u>.dylib"), os_version="<u>26")
    (mail,) = next_round()
    assert "Bcc" not in mail.message
    assert "<u>" not in mail.html
    assert "<u>26 (1)" in mail.text


def test_without_smtp_mail_becomes_an_eml_file(project, subscription, settings, tmp_path):
    settings.EMAIL_BACKEND = "crashboard.digests.mail.eml_backend.EmlBackend"
    settings.EMAIL_FILE_PATH = tmp_path / "mail"
    upload(project, tombstone("decode"))
    scheduling.queue_test(subscription)
    sending.send_pending()

    (path,) = settings.EMAIL_FILE_PATH.iterdir()
    message = message_from_bytes(path.read_bytes(), policy=policy.default)
    assert path.suffix == ".eml"
    assert message["Subject"] == "[Example App] Test mail: 1 new signature: decode"
    assert "decode" in message.get_body(["html"]).get_content()
