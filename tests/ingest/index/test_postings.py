"""A look-up does the same work however common its term is, by the database's own count."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest.grouping.matching import MAX_CANDIDATES, MAX_POSTINGS
from ingest.index.postings import add_postings, load_postings
from ingest.models import IndexEntry, Signature
from tests.support.crashes import crash, tombstone


def add_signatures(stored, numbers):
    """Add signatures that all have the term "common", and each ten of its own."""
    project_id, issue = stored.project_id, stored.issue
    signatures = Signature.objects.bulk_create(
        Signature(project_id=project_id, key=number, issue=issue, home=issue) for number in numbers
    )
    IndexEntry.objects.bulk_create(
        IndexEntry(signature=each, trace_id=stored.trace_id) for each in signatures
    )
    terms = {}
    for each in signatures:
        terms[each.pk] = dict.fromkeys(["common", *(f"{each.key}.{n}" for n in range(10))], 1)
    add_postings(project_id, terms)
    return list(terms)


def work_of_looking_up(project, terms):
    """Return SQLite's instructions, or the rows that PostgreSQL's plan handled."""
    with CaptureQueriesContext(connection) as queries:
        load_postings(project.pk, terms)
    sql, cursor = queries[0]["sql"], connection.cursor()
    if connection.vendor == "postgresql":
        cursor.execute("ANALYZE ingest_posting")
        cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")
        return rows_handled(cursor.fetchone()[0][0]["Plan"])
    instructions = []
    connection.connection.set_progress_handler(lambda: instructions.append(1), 1)
    cursor.execute(sql).fetchall()
    connection.connection.set_progress_handler(None, 0)
    return len(instructions)


def rows_handled(node):
    rows = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
    return rows + sum(map(rows_handled, node.get("Plans", ())))


def test_ten_times_the_signatures_take_no_more_work(project):
    stored, terms = crash(project, tombstone("decode")), ["common", "3.0", "unknown"]
    add_signatures(stored, range(200))
    among_few = work_of_looking_up(project, terms)
    add_signatures(stored, range(200, 2000))
    assert 0 < work_of_looking_up(project, terms) <= 1.1 * among_few


def test_a_common_term_leads_to_its_newest_signatures_and_a_rare_one_to_the_oldest(project):
    ids = add_signatures(crash(project, tombstone("decode")), range(3 * MAX_POSTINGS))
    index = load_postings(project.pk, ["common", "0.0"])
    assert index.best({"common": 1}) == ids[-MAX_POSTINGS:][:MAX_CANDIDATES]
    assert index.best({"0.0": 1}) == ids[:1]
