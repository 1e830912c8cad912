from crashboard.dashboard.presenters.palette import Palette
from crashboard.stats import trends
from crashboard.stats.os_versions import OsVersion
from tests.support.dated_crashes import days_ago, on_android, on_ios


def figures(trend):
    return [(series.version.label, series.counts) for series in trend.series]


def test_days_are_zero_filled_and_versions_in_numeric_order(project):
    for version, ago in [
        ("26.10", 0),
        ("", 0),
        ("26.4", 2),
        ("26.4", 2),
        ("26.4 beta", 2),
        ("9", 0),
        ("10", 3),
    ]:
        issue = on_ios(project, "predict", os=version, ago=ago).issue

    trend = trends.for_issue(issue, 3)

    assert trend.days == [days_ago(ago).date() for ago in (2, 1, 0)]
    assert figures(trend) == [
        ("iOS 9", [0, 0, 1]),
        ("iOS 26.4 beta", [1, 0, 0]),
        ("iOS 26.4", [2, 0, 0]),
        ("iOS 26.10", [0, 0, 1]),
        ("iOS unknown", [0, 0, 1]),
    ]
    assert trend.series[-1].version == OsVersion("iOS", "")


def test_a_major_version_is_a_beta_only_if_all_its_crashes_are(project):
    for version in ("26.3", "26.4 beta", "27.0 beta"):
        issue = on_ios(project, "predict", os=version).issue
    assert figures(trends.for_issue(issue, 1, exact=False)) == [
        ("iOS 26", [2]),
        ("iOS 27 beta", [1]),
    ]


def test_all_time_starts_at_the_first_crash(project):
    issue = on_android(project, "decode", ago=400).issue
    on_android(project, "other", ago=1)

    assert figures(trends.for_issue(issue, None)) == [("Android 15", [1] + [0] * 400)]
    assert trends.for_issue(issue, 30).series == []
    assert trends.for_issue(issue, 10**30).total == 1
    assert trends.for_project(project, None).total == 2


def test_a_version_keeps_its_colour_as_a_beta_and_as_a_major():
    android, beta, release = (
        OsVersion("Android", "15"),
        OsVersion("iOS", "26.4", True),
        OsVersion("iOS", "26.4"),
    )
    palette = Palette([release, android, beta, OsVersion("iOS", "")])

    assert palette.css(android) == palette.css(android.major) != palette.css(release)
    assert palette.css(beta) == f"{palette.css(release)} beta"
    assert palette.css(OsVersion("iOS", "")) == "colour-unknown-other"
