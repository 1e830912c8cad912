"""A driver's addresses differ on every phone."""

import pytest

from ingest.grouping import sign
from tests.ingest.grouping.stacks import THREAD, crash, frame, key

DRIVERS = [
    "libGLESv2_adreno.so",
    "libGLES_mali.so",
    "libPVROCL.so",
    "vulkan.samsung.so",
    "vulkan.mt6893.so",
    "libOpenCL.so",
    "AGXMetalG15",
    "swrast_dri.so",
    "libcdsprpc.so",
    "libneuron_adapter_mgvi.so",
]


def in_driver(driver, names, offset):
    return [frame(f"{driver}`{name}", image_offset=offset) for name in names]


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("below", [[], THREAD, ["libGLESv2.so`glDrawArrays"], ["a.so`draw"]])
def test_its_addresses_do_not_count_where_it_has_names(driver, below):
    one = sign(crash(*in_driver(driver, ["bind", "submit"], 0x10), *below))

    assert one.key == key(*in_driver(driver, ["bind", "submit"], 0x2F4), *below)
    assert not one.provisional


@pytest.mark.parametrize("driver", DRIVERS)
def test_its_names_count_only_where_no_caller_is_listed(driver):
    binding, flushing = in_driver(driver, ["bind"], 0x10), in_driver(driver, ["flush"], 0x10)

    assert key(*binding) != key(*flushing)
    assert key(*binding, "a.so`draw") == key(*flushing, "a.so`draw")
    assert sign(crash(*binding)).title == f"{driver} from bind"


def test_one_name_is_enough():
    def at(address):
        return key(f"libGLES_mali.so`{address}", "libGLES_mali.so`glDrawElements", "libEGL.so`0x8")

    assert at("0x10") == at("0x2f4")


@pytest.mark.parametrize("above", [[], ["libc.so`memcpy"]])
def test_with_no_name_at_all_its_addresses_keep_bugs_apart(above):
    assert key(*above, "libGLES_mali.so`0x10") != key(*above, "libGLES_mali.so`0x2f4")


def test_adrenos_hashed_names_count_without_the_build():
    def hashed(name, build):
        return sign(crash(f"libGLESv2_adreno.so`!!!0000!{name}!{build}!"))

    assert hashed("f56b", "8e54").key == hashed("f56b", "e4a2").key != hashed("6b20", "8e54").key
    assert hashed("f56b", "8e54").title == "libGLESv2_adreno.so"


def test_an_apps_own_copy_is_its_own_code():
    def bundled(offset):
        path = "/data/app/a/lib/libGLESv2_angle.so"
        return sign(crash(frame("libGLESv2_angle.so`rx::bind", path=path, image_offset=offset)))

    assert bundled(0x10) == bundled(0x2F4)
    assert (bundled(0x10).title, bundled(0x10).weak) == ("rx::bind", False)


def test_a_makers_hook_is_not_the_drivers_caller():
    driver, hook = "libGLES_mali.so`0x10", "libGameGraphicsOpt.so`hw_glDrawArraysHook"

    assert key(driver, hook, "a.so`draw") == key(driver, "a.so`draw")
