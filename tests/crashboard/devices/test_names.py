import pytest

from crashboard.devices import makers
from crashboard.devices.importing import import_list
from crashboard.devices.models import DeviceMaker
from crashboard.devices.names import device_name, device_names
from ingest.maintenance.delete_project import delete_project
from tests.support import crashes
from tests.support.devices import ROWS, as_downloaded, sdk_crash

SHARED = [
    "Samsung,Galaxy M21,m21,SM-M215F",
    "Doogee,S41,M21,S41",
    "Cat,S41,CatS41,S41",
    "Samsung,Galaxy A53 5G,a53x,SM-A536B",
    "Samsung,Galaxy A53 5G UW,a53x,SM-A536V",
    "Samsung,Galaxy Tab S7,gts7,SM-T870",
    "Samsung,Galaxy Tab S7+,gts7,SM-T970",
    "Razer,Razer Phone,cheryl,Phone",
    "LGE,LG G8,alphalm,LM-G820",
    "Xiaomi,POCO F3,alioth,M2012K11AG",
    "Redmi,Redmi K40,alioth,M2012K11AC",
    "Huawei,Honor 8X,HWJSN-H,JSN-L21",
    "Sony,Xperia 1,SO-03L,SO-03L",
    "Cherry Mobile,Flare S8,Flare_S8,S8",
]
NAMES = {
    "iPhone18,1": "iPhone 17 Pro",
    "SM-S918B": "Samsung Galaxy S23 Ultra",
    "samsung dm3q": "Samsung Galaxy S23 Ultra",
    "samsung SM-S918U": "Samsung Galaxy S23 Ultra",
    "dm3q": "Samsung Galaxy S23 Ultra",
    "Pixel 9": "Google Pixel 9",
    "samsung m21": "Samsung Galaxy M21",
    "DOOGEE M21": "Doogee S41",
    "samsung a53x": "Samsung Galaxy A53",
    "SM-A536V": "Samsung Galaxy A53 5G UW",
    "lge alphalm": "LG G8",
    "POCO alioth": "Xiaomi POCO F3",
    "Redmi alioth": "Redmi K40",
    "HONOR HWJSN-H": "Huawei Honor 8X",
    "docomo SO-03L": "Sony Xperia 1",
    "Cherry_Mobile Flare_S8": "Cherry Mobile Flare S8",
}
UNNAMED = ["m21", "S41", "samsung gts7", "acme dm3q", "Phone", "AD681H", "iPhone99,1", ""]


def test_the_list_names_a_device_only_if_its_rows_agree(db, django_assert_num_queries):
    import_list(as_downloaded(*ROWS, *SHARED))

    with django_assert_num_queries(1):
        names = device_names([*NAMES, *UNNAMED])

    assert names == NAMES | {each: each for each in UNNAMED}


def test_apples_devices_need_no_database():
    assert device_name("iPhone18,1", 1) == "iPhone 17 Pro"


@pytest.mark.parametrize(
    ("model", "stated", "name"),
    [
        ("SM-S918B", {"manufacturer": "samsung", "brand": "verizon"}, "Samsung SM-S918B"),
        ("CPH2581", {"manufacturer": "unknown", "brand": "OnePlus"}, "OnePlus CPH2581"),
        ("Nokia 7.2", {"manufacturer": "HMD Global", "brand": "Nokia"}, "Nokia 7.2"),
        ("SM-S918B", {"name": "Ada's Galaxy"}, "SM-S918B"),
        ("SM-S918B", {"manufacturer": "<b>", "brand": ["x"]}, "SM-S918B"),
    ],
)
def test_an_sdks_event_gives_the_maker(project, model, stated, name):
    crash = sdk_crash(project, model, **stated)

    assert device_name(model, project.pk) == name
    assert crash.facts.device == model
    assert crash.report.device_maker is None


def test_the_maker_changes_neither_trace_nor_environment(project):
    plain = sdk_crash(project, "SM-S918B")
    stated = sdk_crash(project, "SM-S918B", manufacturer="samsung")

    assert (stated.trace_id, stated.environment_id) == (plain.trace_id, plain.environment_id)


def test_a_maker_holds_for_its_project_and_until_events_disagree(project, other_project):
    sdk_crash(project, "X30", manufacturer="Acme")
    sdk_crash(project, "X30", manufacturer="ACME")
    assert device_name("X30", project.pk) == "Acme X30"
    assert device_name("X30", other_project.pk) == "X30"

    sdk_crash(project, "X30", manufacturer="Other")
    sdk_crash(project, "X30", manufacturer="Acme")
    assert device_name("X30", project.pk) == "X30"


def test_a_maker_chooses_among_products_with_one_model(project):
    import_list(as_downloaded(*SHARED))
    sdk_crash(project, "S41", manufacturer="DOOGEE")
    sdk_crash(project, "cheryl", manufacturer="Acme")

    assert device_name("S41", project.pk) == "Doogee S41"
    assert device_name("cheryl", project.pk) == "Acme cheryl"


def test_a_known_device_costs_a_crash_no_query(
    project, monkeypatch, django_capture_on_commit_callbacks, django_assert_max_num_queries
):
    monkeypatch.setattr(makers, "_stored", set())
    with django_capture_on_commit_callbacks(execute=True):
        sdk_crash(project, "SM-S918B", manufacturer="samsung")

    with django_assert_max_num_queries(200) as queries:
        sdk_crash(project, "SM-S918B", manufacturer="samsung")

    assert [each["sql"] for each in queries if "devices_" in each["sql"]] == []


def test_makers_go_with_their_project(project):
    sdk_crash(project, "SM-S918B", manufacturer="samsung")

    delete_project(project)
    crashes.settle()

    assert not DeviceMaker.objects.exists()
