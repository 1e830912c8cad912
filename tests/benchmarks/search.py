"""Free-text search among 10,000 issues, beside the same search among 1,000.

A search reads issues and their stacks, but no crash. So an issue has ten crashes here, which are
quicker to seed than the hundred of `pages`.
"""

import statistics
from contextlib import ExitStack

from tests.benchmarks.measuring import Row
from tests.benchmarks.pages import LIST, REQUESTS, seeded, signed_in, timed

ISSUES, CRASHES_AN_ISSUE = 10_000, 10
WORDS = {
    "a rare word": "Layer777",
    "an absent word": "zeppelin",
    "a word in every title": "forward",
    "a word in every stack": "start_thread",
}
ROUTES = {"page": LIST, "API": "/api/v1/projects/default/issues/"}


def measure(folder, scale):
    large, small = int(ISSUES * scale), int(ISSUES * scale / 10)
    sizes = [large * CRASHES_AN_ISSUE, small * CRASHES_AN_ISSUE]
    for database, servers in seeded(folder, sizes, CRASHES_AN_ISSUE):
        with ExitStack() as stack:
            browsers = [stack.enter_context(signed_in(stack.enter_context(s))) for s in servers]
            for route, path in ROUTES.items():
                for kind, word in WORDS.items():
                    name = f"{database}, {route}, {kind}: {large:,} / {small:,} issues"
                    yield Row(name, *medians(browsers, f"{path}?q={word}"), "ms", 1.5)


def medians(browsers, path):
    rounds = [[timed(browser, path) for browser in browsers] for _ in range(REQUESTS)]
    return map(statistics.median, zip(*rounds, strict=True))
