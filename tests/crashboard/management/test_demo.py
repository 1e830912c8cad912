from io import StringIO

from django.core.management import call_command

from crashboard import demo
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
    assert len(set(looping.crashes.values_list("install"))) == 1
