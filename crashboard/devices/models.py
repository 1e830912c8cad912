from django.db import models

from crashboard.display.wording import plural
from ingest.facts import MAX_LENGTH
from ingest.models import Project


class DeviceListQuerySet(models.QuerySet["DeviceList"]):
    def in_use(self) -> "DeviceListQuerySet":
        """The newest that is complete, if there is one."""
        return self.filter(imported_at__isnull=False).order_by("-pk")[:1]


class DeviceList(models.Model):
    """One import of Google Play's list of Android devices. It serves every project."""

    #: Null while its rows are being written.
    imported_at = models.DateTimeField(null=True)
    size = models.PositiveIntegerField()

    objects = DeviceListQuerySet.as_manager()

    def __str__(self) -> str:
        return plural(self.size, "Android device")


class ListedDevice(models.Model):
    """A row of the list. Several products may share a codename or a model."""

    # An index of this would tempt SQLite to read a whole list for each look-up.
    device_list = models.ForeignKey(
        DeviceList, models.CASCADE, related_name="devices", db_index=False
    )
    brand = models.CharField(max_length=MAX_LENGTH, blank=True)
    name = models.CharField(max_length=MAX_LENGTH)
    #: `Build.DEVICE` and `Build.MODEL`, in lower case.
    codename = models.CharField(max_length=MAX_LENGTH, blank=True, db_index=True)
    model = models.CharField(max_length=MAX_LENGTH, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.name


class DeviceMaker(models.Model):
    """Who makes a model, as the SDKs of one project say."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    device = models.CharField(max_length=MAX_LENGTH)
    #: Empty once two events have disagreed.
    maker = models.CharField(max_length=MAX_LENGTH, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "device"], name="one_maker_for_a_device")
        ]

    def __str__(self) -> str:
        return f"{self.maker} {self.device}"
