"""From an upload to a mail, with nothing but `crashboard serve` in between."""

from tests.support.crashes import tombstone
from tests.support.servers import eventually


def test_a_new_issue_and_its_spike_are_mailed(server, site):
    address = f"{site.slug}@example.com"
    channel = {"type": "mail", "email": address}
    assert site.api.post(f"projects/{site.slug}/channels/", json=channel).status_code == 201
    site.upload("\n".join(tombstone("decode", "run", at=None) for _ in range(100)))

    def mails():
        texts = [path.read_text() for path in (server.data / "mail").glob("*.eml")]
        return "".join(text for text in texts if address in text)

    eventually(lambda: "New issue" in mails() and "100 crashes in 5 minutes" in mails(), 120)
