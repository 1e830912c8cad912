"""Replacing the list of Android devices, in short transactions that leave room for uploads.

The earlier list stays in use until the new one is complete.
"""

from functools import partial

from django.db import IntegrityError, transaction
from django.utils import timezone

from crashboard.devices import play_csv
from crashboard.devices.android import Product
from crashboard.devices.models import DeviceList, ListedDevice
from crashboard.devices.play_csv import DeviceListError
from crashboard.display.wording import plural
from symbols.base import turns
from symbols.base.batches import chunked

STEP_ROWS = 500


def import_list(data: bytes) -> str:
    """Return what was done, in words. Raise DeviceListError, and change nothing, for a bad file."""
    products, damaged_lines = play_csv.read(data)
    new = DeviceList.objects.create(size=len(products))
    try:
        turns.for_each(transaction.atomic, chunked(products, STEP_ROWS), partial(_add, new))
    except IntegrityError:
        raise DeviceListError("The list was replaced or removed during this import.") from None
    DeviceList.objects.filter(pk=new.pk).update(imported_at=timezone.now())
    # Among them are the remains of any import that was interrupted.
    _delete(list(DeviceList.objects.filter(pk__lt=new.pk)))
    summary = f"Imported the names of {new}."
    if damaged_lines:
        skipped = plural(len(damaged_lines), "damaged line")
        summary += f" Skipped {skipped}, the first at line {damaged_lines[0]}."
    return summary


def remove_list() -> None:
    DeviceList.objects.update(imported_at=None)
    _delete(list(DeviceList.objects.all()))


def _add(device_list: DeviceList, _: None, products: list[Product]) -> None:
    rows = [ListedDevice(device_list=device_list, **each._asdict()) for each in products]
    ListedDevice.objects.bulk_create(rows)


def _delete(device_lists: list[DeviceList]) -> None:
    for device_list in device_lists:
        ids = device_list.devices.values_list("pk", flat=True)
        turns.for_each(transaction.atomic, chunked(ids, STEP_ROWS), _delete_rows)
        device_list.delete()


def _delete_rows(_: None, ids: list[int]) -> None:
    ListedDevice.objects.filter(pk__in=ids).delete()
