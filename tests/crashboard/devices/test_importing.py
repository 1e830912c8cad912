import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from crashboard.devices import importing
from crashboard.devices.models import DeviceList, ListedDevice
from crashboard.devices.names import device_names
from crashboard.management.commands.devices import Command
from tests.support import crashes
from tests.support.devices import ROWS, as_downloaded

pytestmark = pytest.mark.django_db

NEWER = as_downloaded("Google,Pixel 10,frankel,Pixel 10", "Samsung,Galaxy S23U,dm3q,SM-S918B")
OLD_NAMES = {"SM-S918B": "Samsung Galaxy S23 Ultra", "google frankel": "google frankel"}
NEW_NAMES = {"SM-S918B": "Samsung Galaxy S23U", "google frankel": "Google Pixel 10"}


def command(file=None, remove=False):
    out = io.StringIO()
    Command(stdout=out).handle(file=file and str(file), remove=remove)
    return out.getvalue()


@pytest.fixture
def after_each_row(monkeypatch):
    """Import the first list, and call a function between the steps of later imports."""
    importing.import_list(as_downloaded())
    monkeypatch.setattr(importing, "STEP_ROWS", 1)
    add = importing._add

    def watch(function):
        monkeypatch.setattr(importing, "_add", lambda *arguments: (add(*arguments), function()))

    return watch


def test_the_earlier_list_serves_until_the_new_one_is_complete(after_each_row):
    seen = []
    after_each_row(lambda: seen.append(device_names(OLD_NAMES)))

    importing.import_list(NEWER)

    assert seen == [OLD_NAMES, OLD_NAMES]
    assert device_names(NEW_NAMES) == NEW_NAMES
    assert (DeviceList.objects.count(), ListedDevice.objects.count()) == (1, 2)


def test_an_interrupted_import_changes_no_name_and_the_next_clears_it_away(after_each_row):
    def interrupt():
        raise KeyboardInterrupt

    after_each_row(interrupt)
    with pytest.raises(KeyboardInterrupt):
        importing.import_list(NEWER)
    assert device_names(OLD_NAMES) == OLD_NAMES

    after_each_row(lambda: None)
    importing.import_list(NEWER)
    assert (DeviceList.objects.count(), ListedDevice.objects.count()) == (1, 2)


def test_the_command_imports_reports_and_removes(tmp_path):
    file = tmp_path / "supported_devices.csv"
    file.write_bytes(as_downloaded(*ROWS, "cut,off"))

    assert command(file) == (
        "Imported the names of 5 Android devices. Skipped 1 damaged line, the first at line 9.\n"
    )
    assert command().startswith("The names of 5 Android devices, imported on ")

    command(remove=True)
    assert command().startswith("No list has been imported.")
    assert not ListedDevice.objects.exists()


def test_the_command_names_a_file_that_it_cannot_use(tmp_path):
    file = tmp_path / "list.csv"
    with pytest.raises(CommandError, match=r"list\.csv: No such file"):
        command(file)

    file.write_text("a,b\n")
    with pytest.raises(CommandError, match=r"list\.csv: This is not Google Play's"):
        command(file)


def test_a_list_that_is_sent_as_a_crash_is_told_where_to_go(project):
    assert "`crashboard devices FILE`" in crashes.upload(project, as_downloaded()).detail


def test_an_admin_imports_in_the_browser_and_a_wrong_file_changes_nothing(signed_in, admin):
    client = signed_in(admin)

    def send(data):
        return client.post("/devices/", {"file": SimpleUploadedFile("a.csv", data)}, follow=True)

    assert "Imported the names of 5 Android devices." in send(as_downloaded()).text
    assert "It begins with &#x27;&lt;html&gt;&#x27;" in send(b"<html>").text
    assert device_names(OLD_NAMES) == OLD_NAMES

    assert "No list has been imported" in client.post("/devices/remove/", follow=True).text
