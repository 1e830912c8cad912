"""The rules for the libraries of Linux desktops."""

import pytest

from ingest.grouping import sign
from tests.ingest.grouping.stacks import crash, key


@pytest.mark.parametrize(
    ("frames", "title"),
    [
        (["g_logv", "g_log", "load_theme"], "Abort in load_theme"),
        (["__kernel_vsyscall", "raise", "abort", "load_theme"], "Abort in load_theme"),
        (["g_logv", "g_log", "on_x_error", "_XError", "XSync"], "Abort in XSync"),
        (["g_slice_alloc", "load_theme"], "Allocator crash in load_theme"),
        (["g_str_hash", "g_hash_table_lookup", "find_icon"], "g_hash_table_lookup from find_icon"),
        (["ffi_call", "g_closure_invoke", "g_signal_emit", "set_icon"], "set_icon"),
    ],
)
def test_the_programs_own_function_counts(frames, title):
    assert sign(crash(*frames)).title == title


def test_a_librarys_inner_aliases_count_as_its_exports():
    assert key("IA__gtk_widget_show") == key("gtk_widget_show")
    assert key("__GI_memmove", "draw") == key("memcpy", "draw")


def test_nothing_below_the_main_loop_counts():
    assert sign(crash("g_object_unref", "g_main_context_dispatch", "main")).weak
    assert sign(crash("libdbus-glib-1.so.2`0x10", "dbus_connection_dispatch", "main")).weak
