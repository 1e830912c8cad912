import re

import pytest

from crashboard.dashboard.presenters import thread_pages
from tests.support.crashes import crash, tombstone

THREAD = """--- --- --- --- --- --- --- --- --- --- --- --- --- --- --- ---
pid: 7, tid: {tid}, name: worker{tid}  >>> com.example.app <<<
backtrace:
      #00 pc 0000000000002000  /data/app/lib/arm64/libapp.so (idle+8)
"""


@pytest.fixture
def url(project):
    others = "".join(THREAD.format(tid=tid) for tid in range(10, 15))
    return f"/crashes/{crash(project, tombstone('decode', pid=7) + others).pk}/threads/"


def test_each_thread_is_on_one_page(signed_in, viewer, url, monkeypatch):
    monkeypatch.setattr(thread_pages, "ROWS", 4)
    client = signed_in(viewer)
    pages = []
    while url:
        text = client.get(url).text
        pages.append(re.findall(r"worker(\d+)", text))
        more = re.search(r'hx-get="([^"]+)"', text)
        url = more and more[1]
    assert pages == [["10", "11"], ["12", "13"], ["14"]]


@pytest.mark.parametrize("start", ["", "-1", "x", "9" * 5000], ids=range(4))
def test_a_start_that_is_no_number_means_the_first_page(signed_in, viewer, url, start):
    assert "worker10" in signed_in(viewer).get(url, {"start": start}).text
