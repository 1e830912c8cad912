import pytest

from crashboard.dashboard.presenters import list_menus
from crashboard.dashboard.views import issue_list
from crashboard.upstream.models import Filing
from ingest.issues import triage
from tests.support.dated_crashes import on_android, on_ios

LIST = "/projects/app/"


def titles(response):
    return [row.issue.title for row in response.context["rows"]]


def test_home_opens_the_last_project_or_one_with_crashes(signed_in, viewer, project, other_project):
    client = signed_in(viewer)
    on_android(other_project, "decode")
    assert client.get("/").url == "/projects/other/"
    client.cookies["project"] = "app"
    assert client.get("/").url == LIST


def test_empty_states_offer_the_next_step_to_those_who_may_take_it(
    signed_in, admin, viewer, project
):
    assert 'action="/demo/"' in signed_in(admin).get(LIST).text
    assert 'action="/demo/"' not in signed_in(viewer).get(LIST).text
    project.delete()
    assert "Create a project" in signed_in(admin).get("/").text
    assert "Ask an admin" in signed_in(viewer).get("/").text


def test_it_starts_with_open_issues_of_any_age_and_counts_every_status(signed_in, viewer, project):
    on_android(project, "ancient", ago=400)
    triage.set_status(on_android(project, "fixed").issue, "resolved", None)
    client = signed_in(viewer)

    response = client.get(LIST)

    assert titles(response) == ["ancient"]
    assert [(tab.label, tab.count, tab.is_active) for tab in response.context["tabs"]] == [
        ("Open", 1, True),
        ("Resolved", 1, False),
        ("Ignored", 0, False),
        ("All", 2, False),
    ]
    assert titles(client.get(LIST, {"q": ""})) == ["fixed", "ancient"]
    assert "1 with another status" in client.get(LIST, {"q": "is:open fixed"}).text


def test_every_facet_leads_to_a_search_that_finds_it_and_back(signed_in, viewer, project):
    on_ios(
        project,
        "predict",
        os="26.4",
        device='iPad 11" Pro',
        app_version="1.0 (7)",
        tags={"model": "a b"},
    )
    client = signed_in(viewer)
    menus = client.get(LIST).context["menus"]
    counted = [choice for menu in menus for choice in menu.choices if choice.count]
    assert len(counted) == 6

    for choice in counted:
        response = client.get(LIST, {"q": choice.query})
        assert titles(response) == ["predict"]
        assert [active.query for menu in response.context["menus"] for active in menu.active] == [
            "is:open"
        ]


def test_rows_carry_their_marks(signed_in, viewer, project):
    beta = on_ios(project, "predict", os="26.4 beta").issue
    on_ios(project, "predict", ago=29)
    Filing.objects.create(
        issue=beta, reference="FB1234567", state="fixed", fixed_in_os="iOS", fixed_in_version="26.3"
    )
    for version in ("9", "10", "14", "16", "16"):
        on_android(project, "decode", os=version, device="emu64a", ago=1)

    response = signed_in(viewer).get(LIST)

    predict, decode = response.context["rows"]
    assert (predict.beta_only, predict.past_fix, predict.emulator_only, predict.growth) == (
        True,
        True,
        False,
        0,
    )
    assert predict.days == [1] + [0] * 28 + [1]
    assert (decode.beta_only, decode.emulator_only, decode.growth, decode.os_version_ranges) == (
        False,
        True,
        5,
        ["Android 9–16"],
    )
    for badge in ("New", "Beta only", "Emulator only", "Crashes after its fix"):
        assert f">{badge}</span>" in response.text


def test_pages_hold_each_issue_once(signed_in, viewer, project, monkeypatch):
    monkeypatch.setattr(issue_list, "PAGE_SIZE", 2)
    for name in ("one", "two", "three"):
        on_android(project, name)
    pages = [titles(signed_in(viewer).get(LIST, {"sort": "count", "page": n})) for n in (1, 2)]
    assert pages == [["three", "two"], ["one"]]


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("is:open os_ver:15", ["is:open os_version:15"]),
        ('devcie:"Pixel 9"', ['device:"Pixel 9"']),
        ("version:15", ["os_version:15", "app_version:15"]),
        ("os=android", ["os:android"]),
        ("status:open", ["is:open"]),
        ("release: 2.1 is:open", ["release:2.1 is:open"]),
        ("app_version>=2.0", ["app_version:>=2.0"]),
        ("after:2026-01-31", ["since:2026-01-31"]),
        ("env:production", ["environment:production"]),
        ("colour:red", []),
    ],
)
def test_an_empty_result_points_out_a_mistyped_filter(signed_in, viewer, project, query, meant):
    on_android(project, "decode")
    response = signed_in(viewer).get(LIST, {"q": query})
    (hint,) = response.context["hints"]
    assert [suggestion.query for suggestion in hint.suggestions] == meant
    assert "is not a filter" in response.text


@pytest.mark.parametrize("query", ["objectAtIndex:", "media::mix", "-[Model run:with:]", "code:7"])
def test_other_text_with_a_colon_gets_no_hint(signed_in, viewer, project, query):
    on_android(project, "decode", message="failed with code:7")
    assert "is not a filter" not in signed_in(viewer).get(LIST, {"q": query}).text


def test_a_menu_says_how_many_values_it_leaves_out(signed_in, viewer, project, monkeypatch):
    monkeypatch.setattr(list_menus, "MAX_CHOICES", 2)
    for number in range(5):
        on_android(project, "decode", device=f"phone{number}", app_version=f"1.{number % 2}")
    response = signed_in(viewer).get(LIST)
    assert {m.key: m.left_out for m in response.context["menus"] if m.left_out} == {"device": 3}
    assert "3 more not shown" in response.text
