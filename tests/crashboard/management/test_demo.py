from io import StringIO

from django.core.management import call_command

from crashboard import demo
from crashboard.releases.comparison import compare_issues
from crashboard.releases.verdict import judge
from ingest.models import Project
from ingest.releases.queries import session_totals
from tests.support.crashes import assert_counts_agree


def test_the_demo_tells_its_story_apart_from_real_crashes(db):
    real = Project.objects.create(slug="demo", name="A real app")
    output = StringIO()
    call_command("demo", stdout=output)

    project = demo.find_or_start()
    assert project.is_demo
    assert "generated crashes" in output.getvalue()
    assert not real.crashes.exists()
    assert set(project.uploads.values_list("status", flat=True)) == {"processed"}
    beta = project.issues.get(title="BNNSGraphContextExecute_v2")
    assert list(beta.systems.values_list("os_version", "beta")) == [("26.4", True)]
    emulated = project.issues.get(facets__key="emulator", facets__value="yes")
    assert emulated.facets.get(key="emulator").count == emulated.count
    assert project.issues.get(status="resolved").resolved_in == "4.2.0"
    assert "llama" in project.issues.get(regressed_at__isnull=False, status="open").title
    assert_counts_agree(project)

    assert session_totals(project, ())[()].crashed == project.crashes.count()
    looping = project.issues.get(title__endswith="read_header")
    assert (looping.installs, looping.is_crash_loop) == (1, True)
    assert judge(project, "4.4.0", "4.3.0").outcome == "worse"
    bad = compare_issues(project, "4.4.0", "4.3.0")
    assert (bad.new.total, bad.regressed.total, bad.worse.total) == (1, 1, 1)
    assert judge(project, "4.2.0", "4.1.0").outcome == "better"
    assert compare_issues(project, "4.2.0", "4.1.0").gone.total == 2
