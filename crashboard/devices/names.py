"""The name to show for a stored device. One that has none keeps its identifier."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q

from crashboard.devices import android
from crashboard.devices.android import Product
from crashboard.devices.apple import apple_name
from crashboard.devices.labels import device_label
from crashboard.devices.models import DeviceList, DeviceMaker, ListedDevice
from crashboard.devices.offline import offline_name
from symbols.base.batches import chunked

#: Each takes up to eight of a query's parameters.
DEVICES_AT_ONCE = 3000


class DeviceNames:
    """Names for one page or answer. All that are expected are looked up with the first one."""

    def __init__(self, project_id: int | None, expected: Iterable[str | None] = ()) -> None:
        self._project_id = project_id
        self._pending: set[str] = set()
        self._loaded: set[str] = set()
        self._makers: dict[str, str] = {}
        #: By codename, and by model.
        self._products: defaultdict[str, set[Product]] = defaultdict(set)
        self.expect(expected)

    def expect(self, identifiers: Iterable[str | None]) -> None:
        for identifier in identifiers:
            if identifier and identifier not in self._loaded and not apple_name(identifier):
                self._pending.add(identifier)

    def name(self, identifier: str, maker: str | None = None) -> str:
        """`maker` is what a crash states that is not stored yet."""
        self.expect([identifier])
        if identifier in self._pending:
            self._load_pending()
        maker = self._makers.get(identifier, maker) or ""
        products: list[Product] = []
        for key in android.keys_of(identifier):
            products += self._products.get(key, ())
        listed = android.listed_name(identifier, maker, products) if products else None
        return listed or offline_name(identifier, maker)

    def label(self, identifier: str) -> str:
        return device_label(identifier, self.name(identifier))

    def _load_pending(self) -> None:
        for identifiers in chunked(self._pending, DEVICES_AT_ONCE):
            self._load_products(identifiers)
            if self._project_id:
                self._load_makers(identifiers)
        self._loaded |= self._pending
        self._pending = set()

    def _load_products(self, identifiers: list[str]) -> None:
        keys = set().union(*map(android.keys_of, identifiers))
        listed = ListedDevice.objects.filter(
            Q(codename__in=keys) | Q(model__in=keys), device_list=DeviceList.objects.in_use()
        )
        for product in map(Product._make, listed.values_list(*Product._fields)):
            for key in filter(None, [product.codename, product.model]):
                self._products[key].add(product)

    def _load_makers(self, identifiers: list[str]) -> None:
        makers = DeviceMaker.objects.filter(project=self._project_id, device__in=identifiers)
        self._makers.update(makers.values_list("device", "maker"))


def device_name(identifier: str, project_id: int | None = None) -> str:
    return DeviceNames(project_id).name(identifier)


def device_names(identifiers: Iterable[str], project_id: int | None = None) -> dict[str, str]:
    """Name many devices at once. A project adds the makers that its own SDKs have stated."""
    wanted = set(identifiers)
    names = DeviceNames(project_id, wanted)
    return {identifier: names.name(identifier) for identifier in wanted}


def is_in_android_names(word: str, project_id: int) -> bool:
    """Tell whether any name may hold a word. That costs less than naming thousands of devices."""
    listed = ListedDevice.objects.filter(Q(name__icontains=word) | Q(brand__icontains=word))
    makers = DeviceMaker.objects.filter(project_id=project_id, maker__icontains=word)
    return makers.exists() or listed.exists()
