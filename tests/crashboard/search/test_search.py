import pytest
from hypothesis import given
from hypothesis import strategies as st

from crashboard.search import terms
from crashboard.search.filters import FILTERS
from crashboard.search.issues import SearchError
from crashboard.search.terms import Term
from crashboard.upstream.models import Filing
from ingest.issues import merging, triage
from ingest.models import Issue
from tests.support.dated_crashes import days_ago, on_android, on_ios
from tests.support.search import find_issues

ALL = "decode mix predict render"


def titles(project, query="", sort="", user=None):
    return [
        issue.title.removeprefix("Abort in ") for issue in find_issues(project, query, sort, user)
    ]


def test_each_filter_selects_its_issues(project, other_project, member):
    decode = on_android(
        project,
        "decode",
        "media::Player::tick()",
        app_version="2.1",
        tags={"model": "tiny", "unit": "gpu"},
    ).issue
    on_android(
        project,
        "mix",
        os="14",
        device="emu64a",
        signal="6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------",
        tags={"model": "large"},
    )
    predict = on_ios(
        project, "predict", "-[Model runWith:options:]", os="26.4 beta", device='iPad 11" Pro'
    ).issue
    render = on_ios(project, "render", os="26.40").issue
    on_ios(project, "render", device="iPhone10,2")
    on_ios(project, "render", os="26.4.1", ago=3)
    on_android(other_project, "decode")
    triage.set_status(render, "resolved", None)
    triage.assign(decode, member, None)
    Issue.objects.filter(pk=decode.pk).update(created_at=days_ago(8), regressed_at=days_ago(1))
    Filing.objects.create(
        issue=predict,
        reference="FB1234567",
        state="fixed",
        fixed_in_os="iOS",
        fixed_in_version="26.3",
    )

    expected = {
        "": ALL,
        "PLAYER::tick": "decode",
        "-[Model runWith:options:]": "predict",
        "libapp -decode": "mix",
        "100%": "",
        f"app-{predict.number}": "predict",
        "is:open": "decode mix predict",
        "is:unresolved is:resolved": ALL,
        "-is:open": "render",
        "is:new is:open": "mix predict",
        "is:regressed": "decode",
        "is:beta": "predict",
        "is:emulator": "mix",
        "is:assigned": "decode",
        "is:past-fix": "predict",
        "os:ios": "predict render",
        "os:ios os:android": ALL,
        "os_version:26.4": "predict render",
        "os_version:26.40": "render",
        "os_version:2": "",
        "os_version:=26.4": "",
        'os_version:"=iOS 26.4 beta"': "predict",
        'os_version:"ios 26.4 beta"': "predict",
        'os_version:"Android 26"': "",
        "os_version:unknown": "render",
        "first_on:26.4.1": "render",
        "first_on:26.40": "",
        "app_version:2.*": "decode",
        'device:"ipad 11"" pro"': "predict",
        "google": "decode mix",
        "TOKAY": "decode",
        "toka": "",
        '"ipad 11"': "predict",
        "device:google": "decode mix",
        "device:tokay": "decode",
        "device:goo": "",
        'device:"ipad 11"': "",
        "iPhone10,2": "render",
        "device:iphone10,2": "render",
        "device:iphone": "render",
        "device:iPhone1": "",
        "module:libapp": "decode mix",
        "module:liba": "",
        "library:engine": "predict render",
        "arch:arm64 os:android": "decode mix",
        "module:engine.dylib": "predict render",
        "library:libapp*": "decode mix",
        "signal:abrt": "mix",
        "signal:SIGSEGV": "decode",
        "tag:model": "decode mix",
        "tag:model:tiny tag:model:large": "decode mix",
        "tag:model:large tag:unit:gpu": "",
        "assignee:me": "decode",
        "-assignee:member": "mix predict render",
        "upstream:fixed": "predict",
        "upstream:none": "decode mix render",
    }
    assert {
        query: " ".join(sorted(titles(project, query, user=member))) for query in expected
    } == expected


def test_a_filing_is_found_by_its_number_or_address(project, other_project):
    references = {
        "apple": "FB1234567",
        "github": "https://github.com/acme/mixer/issues/812#issuecomment-77",
        "jira": "https://jira.example.com/browse/AUDIO-4812",
        "bugzilla": "https://bugs.example.com/show_bug.cgi?id=9001",
    }
    for title, reference in references.items():
        Filing.objects.create(issue=on_android(project, title).issue, reference=reference)
    Filing.objects.create(issue=on_android(other_project, "other").issue, reference="FB1234567")

    expected = {
        "apple": ["fb1234567", "1234567", "upstream:FB1234567"],
        "github": ["812", "#812", "mixer#812", "acme/mixer#812", references["github"]],
        "jira": ["audio-4812", "4812", references["jira"]],
        "bugzilla": ["9001"],
    }
    for title, queries in expected.items():
        assert [titles(project, query) for query in queries] == [[title]] * len(queries)
    for query in ("FB123456", "other#812", "upstream:77"):
        assert titles(project, query) == []
    assert len(titles(project, "-upstream:77")) == 4


def test_sorts(project):
    for ago in (8, 9, 10, 11, 0):
        on_android(project, "fading", ago=ago)
    for ago in (1, 2, 3):
        on_android(project, "rising", ago=ago)
    on_android(project, "pasted_late", ago=400)

    assert titles(project) == titles(project, sort="count") == ["fading", "rising", "pasted_late"]
    assert titles(project, sort="new") == ["pasted_late", "rising", "fading"]
    assert titles(project, sort="growing") == ["rising", "pasted_late", "fading"]


def test_the_id_of_a_merged_issue_finds_its_survivor(project):
    kept, gone = on_android(project, "kept").issue, on_android(project, "gone").issue
    merging.merge(kept, [gone], None)
    assert titles(project, f"#{gone.number}") == titles(project) == ["kept"]


@pytest.mark.parametrize(
    ("query", "sort", "cause"),
    [
        ("is:odd", "", "is: takes open"),
        ("upstream:odd", "", "upstream: takes filed"),
        ("device:", "", "device: needs a value"),
        ("a\0b", "", "control character"),
        ("a\ud800b", "", "control character"),
        ("a " * 31, "", "at most 30 terms"),
        ("a" * 1001, "", "at most 1000 characters"),
        ("assignee:me", "", "signed-in user"),
        ("", "title", "sort takes recent"),
    ],
)
def test_a_bad_search_names_the_cause(project, query, sort, cause):
    with pytest.raises(SearchError, match=cause):
        find_issues(project, query, sort)


@given(
    st.lists(
        st.builds(
            Term,
            st.sampled_from(["", "device", "tag"]),
            st.text('ab :"-[*é\\\u00a0\u3000\u200d\U0001fae9\n', min_size=1),
            st.booleans(),
            st.just(False),
        )
    )
)
def test_terms_survive_being_written_and_read(written):
    assert list(terms.parse(terms.join(written), FILTERS)) == written
