from tests.support.dated_crashes import days_ago, on_android, on_ios
from tests.support.release_crashes import in_one_of
from tests.support.sessions import add_sessions, post_usage

YESTERDAY_AND_TODAY = slice(-2, None)


def rate_of(client, issue, by="exact"):
    return client.get(f"/issues/{issue.pk}/?measure=rate&by={by}").context["trend"].rate


def lines(rate):
    return {line.label: line.values[YESTERDAY_AND_TODAY] for line in rate.chart.lines}


def day(ago):
    return days_ago(ago).date()


def crashes_on(project, os, count, version="2.0", ago=1):
    for _ in range(count):
        issue = on_android(project, "decode", os=os, app_version=version, ago=ago).issue
    return issue


def test_each_os_version_has_the_rate_of_its_own_sessions(signed_in, viewer, project):
    crashes_on(project, "14", 2)
    issue = crashes_on(project, "15", 3)
    add_sessions(project, "2.0", day(1), 4000, os_name="Android", os_version="14")
    add_sessions(project, "2.0", day(1), 1000, os_name="Android", os_version="15")
    add_sessions(project, "2.0", day(0), 500, os_name="Android", os_version="15")

    rate = rate_of(signed_in(viewer), issue)

    assert lines(rate) == {"All sessions": [1, 0], "Android 14": [0.5, None], "Android 15": [3, 0]}
    assert [line.figure for line in rate.chart.lines] == ["0.91", "0.50", "2.00"]


def test_crashes_without_sessions_raise_no_rate(signed_in, viewer, project):
    crashes_on(project, "15", 5, version="1.0")
    crashes_on(project, "15", 2, version="")
    issue = crashes_on(project, "15", 1, version="v2.0")
    add_sessions(project, "2.0", day(1), 1000, os_name="Android", os_version="15")
    client = signed_in(viewer)

    assert lines(rate_of(client, issue))["Android 15"] == [1, None]
    assert "Leaves out 7 crashes" in client.get(f"/issues/{issue.pk}/?measure=rate").text


def test_sessions_that_name_no_os_give_rates_by_release_alone(signed_in, viewer, project):
    issue = crashes_on(project, "15", 2)
    add_sessions(project, "2.0", day(1), 1000)
    add_sessions(project, "2.1", day(1), 3000)
    client = signed_in(viewer)

    assert lines(rate_of(client, issue)) == {"All sessions": [0.5, None]}
    assert lines(rate_of(client, issue, by="app")) == {
        "All sessions": [0.5, None],
        "2.0": [2, None],
        "2.1": [0, None],
    }


def test_posted_counts_may_name_only_a_major_version(signed_in, viewer, project):
    for version in ("26.3", "26.4 beta"):
        issue = on_ios(project, "predict", os=version, app_version="2.0", ago=1).issue
    post_usage(project, "2.0", day(1), 1000, os_name="iOS", os_version="26")

    assert lines(rate_of(signed_in(viewer), issue))["iOS 26"] == [2, None]


def test_a_handful_of_sessions_gives_no_rate(signed_in, viewer, project):
    issue = crashes_on(project, "15", 1)
    client = signed_in(viewer)
    url = f"/issues/{issue.pk}/?measure=rate"
    assert "measure-rate" not in client.get(url).text

    add_sessions(project, "2.0", day(1), 99)

    assert "Too few sessions" in client.get(url).text


def test_the_os_page_gives_rates_only_from_sessions_that_name_an_os(signed_in, viewer, project):
    crashes_on(project, "15", 1)
    add_sessions(project, "2.0", day(1), 1000, crashed=7)
    client = signed_in(viewer)
    assert "Crash-free" not in client.get("/projects/app/os-versions/").text

    for version, os, ago, crashed in [
        ("2.0", "15", 1, 3),
        ("2.1", "15", 0, 1),
        ("2.1", "16", 0, 0),
    ]:
        add_sessions(project, version, day(ago), 200, crashed, os_name="Android", os_version=os)
    add_sessions(project, "1.0", day(40), 200, 200, os_name="Android", os_version="15")
    response = client.get("/projects/app/os-versions/?days=30")

    rates = [(row.os_version, row.sessions.crash_free) for row in response.context["os_rates"]]
    assert rates == [("16", 1), ("15", 0.99)]
    assert "99.00%" in response.text


def test_an_issue_says_which_release_it_was_first_seen_in(signed_in, viewer, project):
    crashes_on(project, "15", 1, version="2.10", ago=2)
    known = crashes_on(project, "15", 1, version="2.9")
    unsure = in_one_of(project, ["2.9", "2.10"], "render").issue
    client = signed_in(viewer)

    assert 'in <b title="2.9">2.9</b>,' in client.get(f"/issues/{known.pk}/").text
    assert 'in <b title="2.9">2.9</b> or later,' in client.get(f"/issues/{unsure.pk}/").text
