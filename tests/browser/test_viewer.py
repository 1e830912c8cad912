"""A viewer is offered nothing that a viewer cannot do."""

import pytest
from playwright.sync_api import expect

from tests.browser.triaging import send
from tests.support.crashes import backtrace

SIGN_IN = """
from django.test import Client
from crashboard.accounts.models import User
client = Client()
client.force_login(User.objects.get_or_create(username="onlooker", role="viewer")[0])
print(client.cookies["sessionid"].value)
"""


@pytest.fixture
def page(anonymous_page, server):
    cookie = {"name": "sessionid", "value": server.python(SIGN_IN), "url": server.url}
    anonymous_page.context.add_cookies([cookie])
    return anonymous_page


def values(page, selector, attribute):
    return {each.get_attribute(attribute) for each in page.locator(selector).all()}


def test_every_control_and_listed_key_works(page, site):
    send(site, backtrace("render", "decode", "run", "loop"))
    send(site, backtrace("decode", "run", "loop"))
    issue = send(site, "On iOS 26.4:\n" + backtrace("decode", "run", "loop"))
    keys, links = set(), set()
    for url in (site.url, f"/issues/{issue}/"):
        page.goto(url, wait_until="networkidle")
        changing = "#main :is(form[method=post] button, [form], [type=checkbox], textarea)"
        expect(page.locator(changing)).to_have_count(0)
        keys |= values(page, "[data-key]", "data-key")
        links |= values(page, "a[href^='/']", "href")
    assert [link for link in links if not page.request.get(link).ok] == []

    page.keyboard.press("?")
    listed = set(page.get_by_role("dialog").locator("dt").all_inner_texts())
    assert listed - keys == {"j k", "Enter", "[ ]", "Esc"}
    assert {"/", "y", "g i"} <= listed
