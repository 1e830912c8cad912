import pytest
from django.urls import reverse

from tests.support.crashes import backtrace, crash

NO_MATCH = "No stored stack of this project matches Hyper."
NEAR = f"{NO_MATCH} Under Modules, did you mean “libHyperFast.so”?"
FAR = f"{NO_MATCH} Patterns must match a whole name, in the same case."


@pytest.mark.parametrize(
    ("patterns", "warnings"),
    [
        ({"modules": "libHyperFast.so"}, []),
        ({"modules": "other.so", "symbols": "hyper::*"}, []),
        ({"modules": "HyperFast"}, [NEAR]),
        ({"modules": "libhyperfast.so"}, [NEAR]),
        ({"modules": "libHyperFats.so"}, [NEAR]),
        ({"modules": "libelsewhere.so"}, [FAR]),
        ({"symbols": "Hyper::*"}, [FAR]),
    ],
    ids=str,
)
def test_saving_a_library_says_if_no_stack_matches(
    signed_in, admin, project, other_project, patterns, warnings
):
    crash(project, backtrace("hyper::run(int)", module="libHyperFast.so"))
    crash(other_project, backtrace("Hyper::run(int)", module="libelsewhere.so"))
    fields = {"name": "Hyper", "tracker_kind": "link", "tracker_url": "https://example.com/"}
    url = reverse("library-new", args=[project.slug])
    page = signed_in(admin).post(url, fields | patterns, follow=True)
    assert [str(message) for message in page.context["messages"]] == ["Saved Hyper.", *warnings]
