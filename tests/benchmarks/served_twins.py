"""Twins in a running server, with the builds stored before the crashes and after them."""

import random
from collections import Counter, defaultdict

from tests.benchmarks.simulated_stacks import CallGraph, trial
from tests.benchmarks.twins import count, report, rows
from tests.benchmarks.vendor_libraries import LITERT
from tests.support.servers import Server, eventually

ISSUES = 100


def measure(folder, scale):
    old, new = map(CallGraph, LITERT[:2])
    stacks = trial(old, new, random.Random(5), 5, round(ISSUES * scale))
    crashes = [(old, stack) for stack in stacks.issues]
    crashes += [(new, stack) for stack in stacks.twins + stacks.others]
    with Server(folder / "data") as server:
        early, late = server.new_project(), server.new_project()
        uploads_before = send(early, crashes)
        for graph in (old, new):
            early.upload_build(graph.release.anonymous(), app_version=graph.release.version)
        uploads_after = send(late, crashes)
        eventually(lambda: not pending_jobs(server), 3600, pause=1)
        for order, site, uploads in (
            ("crashes first", early, uploads_before),
            ("builds first", late, uploads_after),
        ):
            counts = tally(site, uploads, crashes, stacks)
            yield from rows(f"{old.release} to {new.release.version}, {order}", counts)


def send(site, crashes):
    return [
        site.upload(report(graph, stack), app_version=graph.release.version)
        for graph, stack in crashes
    ]


def pending_jobs(server):
    lines = server.api.get(f"{server.url}/metrics").text.splitlines()
    jobs = [line for line in lines if line.startswith("crashboard_jobs{") and "pending" in line]
    return sum(float(line.split()[-1]) for line in jobs)


def tally(site, uploads, crashes, stacks):
    """Judge every join, and the suggestions that lead from the new release to the old."""
    suggested = suggestions(site)
    counts, members = Counter(issues=len(stacks.issues)), defaultdict(list)
    for number, (upload, (graph, stack)) in enumerate(zip(uploads, crashes, strict=True)):
        issue = site.api.get(upload["url"]).json()["crashes"][0]["issue"]
        is_twin = 0 <= number - len(stacks.issues) < len(stacks.twins)
        is_join = bool(members[issue])
        others = members[issue] or members[suggested.get(issue)]
        if others and (is_join or others[0][0] is not graph):
            is_right = graph.is_same_bug(stack, *others[0])
            count(counts, is_twin=is_twin, is_right=is_right, is_join=is_join)
        members[issue].append((graph, stack))
    return counts


def suggestions(site):
    """Map each issue to the best of the earlier ones that are suggested for it."""
    best, url = {}, f"projects/{site.slug}/suggestions/"
    while url:
        page = site.api.get(url).json()
        for match in page["results"]:
            best.setdefault(match["issue"]["id"], match["other"]["id"])
        url = page["next"]
    return best
