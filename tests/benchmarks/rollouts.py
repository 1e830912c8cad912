"""An app that ships every week, and whose old releases stay in use for months."""

from functools import cache

#: Oldest first. The last came out six days ago.
VERSIONS = [f"4.{minor}" for minor in range(26)]
#: Of those who have not updated to a release, this share does each day.
DAILY_UPDATES = 0.2
#: This share of the users is slow to update, and does at a tenth of that pace.
SLOW_USERS = 0.15
#: One issue in so many was brought by some release, and as many were fixed by one.
CHANGING = 10


@cache
def shares(days_ago):
    """Return each release's share of a day's sessions, in the order of `VERSIONS`."""
    ages = [7 * weeks - days_ago for weeks in range(len(VERSIONS), 0, -1)]
    reach = [1, *map(_reach, ages[1:]), 0]
    return [reach[index] - reach[index + 1] for index in range(len(VERSIONS))]


def affects(issue_number, release_number):
    turning_point = len(VERSIONS) - 1 - issue_number // CHANGING % 12
    if issue_number % CHANGING == 3:
        return release_number >= turning_point
    if issue_number % CHANGING == 4:
        return release_number < turning_point
    return True


def _reach(age):
    if age <= 0:
        return 0
    quick, slow = (1 - DAILY_UPDATES) ** age, (1 - DAILY_UPDATES / 10) ** age
    return 1 - (1 - SLOW_USERS) * quick - SLOW_USERS * slow
