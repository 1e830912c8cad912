"""Whatever a phone calls text is taken by every way in, and can be found again."""

import html
import re
from urllib.parse import unquote

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crashboard.display.wording import one_line
from ingest import pipeline
from ingest.models import Crash, Upload
from tests.support.crashes import backtrace, crash, tombstone

TEXTS = {
    "no-break space": "Model\u00a09",
    "narrow no-break space": "10\u202fPro",
    "ideographic space": "山田\u3000太郎",
    "non-joiner": "گوشی\u200cمن",
    "joined emoji": "\U0001f469\u200d\U0001f4bb",
    "emoji of Unicode 16": "a\U0001fae9",
    "flag of Wales": "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    "Apple logo": "\uf8ffPhone",
    "soft hyphen": "Dienst\u00adhandy",
    "direction marks": "\u200f\u2068iPhone\u2069 של \u202aDana\u202c",
}
ALL = "".join(TEXTS.values())
UPLOADS = "/api/v1/projects/app/uploads/"


@pytest.fixture
def api(with_token, project):
    return with_token("admin")


@pytest.fixture
def browser(signed_in, member, project):
    return signed_in(member)


def send(api, **fields):
    return api.post(UPLOADS, backtrace("decode"), "text/plain", query_params=fields)


def stored_facts():
    pipeline.process_pending()
    return Crash.objects.get().environment.facts


def menu_link(page, label):
    pattern = rf'href="(\?q=[^"]*)"><span class="truncate">{re.escape(label)}<'
    return html.unescape(re.search(pattern, page)[1])


def test_an_upload_keeps_it_in_every_field(api):
    fields = dict.fromkeys(("os_name", "os_version", "os_build", "app_version", "device"), ALL)
    assert send(api, **fields, tag=f"{ALL}:{ALL}").status_code == 202
    facts = stored_facts()
    assert {name: getattr(facts, name) for name in fields} == fields
    assert facts.tags == (f"{ALL}:{ALL}",)


def test_a_time_may_have_any_space(api):
    assert send(api, occurred_at="2026-06-15\u00a015:26:52\u202f+02:00").status_code == 202
    assert Upload.objects.get().metadata == {"occurred_at": "2026-06-15T13:26:52+00:00"}


def test_a_tag_with_no_value_is_left_out(api):
    assert send(api, tag=["user:", "unit:npu", "unit:", "team:\u3000", ":"]).status_code == 202
    assert stored_facts().tags == ("unit:npu",)


@pytest.mark.parametrize("control", "\0\t\n\x1b\x7f\x85\x9b\u2028\u202e", ids=ascii)
def test_a_control_character_is_refused_by_its_number(api, control):
    response = send(api, device=f"a{control}b")
    assert response.status_code == 400
    assert f"device holds a control character (U+{ord(control):04X})" in response.json()["detail"]


def test_a_file_keeps_its_name(api):
    name = ALL.removesuffix(TEXTS["direction marks"])
    upload = send(api, name=f"\r\n\u202e\u2067{name}").json()
    assert Upload.objects.get().name == name
    header = api.get(f"/api/v1/uploads/{upload['id']}/raw/")["Content-Disposition"]
    assert header.isascii()
    assert unquote(header).endswith(name)


def test_the_paste_form_takes_it(browser):
    form = {"text": backtrace("decode"), "device": ALL, "tags": f"user:, name:{ALL}"}
    browser.post("/projects/app/paste/", form, headers={"HX-Request": "true"})
    facts = stored_facts()
    assert (facts.device, facts.tags) == (ALL, (f"name:{ALL}",))


def test_corrections_and_triage_take_it(api, browser, project):
    stored = crash(project, backtrace("decode"), app_version=ALL)
    api.patch(f"/api/v1/crashes/{stored.pk}/", {"device": ALL}, "application/json")
    browser.post(f"/crashes/{stored.pk}/correct/", {"tags": f"user:\r\nname:{ALL}"})
    facts = stored_facts()
    assert (facts.device, facts.tags) == (ALL, (f"name:{ALL}",))

    form = {"issue": stored.issue_id, "status": "resolved", "resolved_in": ALL}
    browser.post("/projects/app/triage/", form)
    stored.issue.refresh_from_db()
    assert stored.issue.resolved_in == ALL


def test_menus_and_crash_lists_find_what_is_stored(browser, project):
    # The metadata of an upload cannot hold a control character, but a report can.
    texts = [*TEXTS.values(), "bell\x07"]
    for text in texts:
        last = crash(project, backtrace("decode"), device=text, tags={"name": text})
    crash(project, backtrace("other"), device="plain")
    page = browser.get("/projects/app/").text

    for text in texts:
        for key, value in (("device", text), ("tag", f"name:{text}")):
            issues = browser.get(f"/projects/app/{menu_link(page, value)}")
            assert list(issues.context["page"]) == [last.issue_id], ascii(value)
            crashes = browser.get(f"/issues/{last.issue_id}/crashes/", {key: value})
            assert len(crashes.context["crashes"]) == 1, ascii(value)


def test_words_of_a_message_are_found(api, project):
    emoji = TEXTS["emoji of Unicode 16"]
    crash(project, tombstone("decode", message=f"no model for {emoji}"))
    crash(project, tombstone("other"))
    for query, expected in ((f"model\u3000{emoji}", "decode"), (f"-{emoji}", "other")):
        (issue,) = api.get("/api/v1/projects/app/issues/", {"q": query}).json()["results"]
        assert expected in issue["title"]


def test_mail_keeps_words_and_emoji_whole():
    text = " ".join(TEXTS[name] for name in ("non-joiner", "joined emoji", "emoji of Unicode 16"))
    assert one_line(text, 100) == text


def test_a_correction_leaves_out_a_tag_with_no_value(api, project):
    stored = crash(project, backtrace("decode"))
    tags = {"user": "", "unit": "npu"}
    api.patch(f"/api/v1/crashes/{stored.pk}/", {"tags": tags}, "application/json")
    assert stored_facts().tags == ("unit:npu",)


def test_a_file_in_a_form_keeps_its_name(api):
    name = ALL.removesuffix(TEXTS["direction marks"])
    api.post(UPLOADS, {"file": SimpleUploadedFile(name, backtrace("decode").encode())})
    assert Upload.objects.get().name == name


def test_an_os_version_may_have_any_space(api):
    send(api, os_version="iOS\u00a026.4\u00a0beta")
    facts = stored_facts()
    assert (facts.os_name, facts.os_version, facts.beta) == ("iOS", "26.4", True)


def test_the_menu_finds_the_version_of_any_os(browser, project):
    stored = crash(project, backtrace("decode"), os_name="HarmonyOS", os_version="4.2")
    link = menu_link(browser.get("/projects/app/").text, "HarmonyOS 4.2")
    assert list(browser.get(f"/projects/app/{link}").context["page"]) == [stored.issue_id]
