"""What a frozen data folder holds: one of each thing that users store."""

import json
import tempfile
from pathlib import Path

import httpx

from tests.releases.stored import PASSWORD, TOKEN
from tests.support import (
    crashy,
    devices,
    envelopes,
    java_app,
    minidumps,
    sentry_events,
    sourced_app,
)
from tests.support.alike import alike
from tests.support.archives import zipped
from tests.support.chunk_uploads import source_bundle
from tests.support.crashes import backtrace, tombstone
from tests.support.servers import Site, eventually
from tests.support.sites import at_line

PEOPLE = f"""
from ingest.issues import triage
user = User.objects.create_user("member", "member@example.com", {PASSWORD!r}, timezone="Asia/Tokyo")
triage.comment(Issue.objects.get(pk=1), "Only with the small model", user)
Token.objects.create(digest=Token.hash_of({TOKEN!r}), scopes=["read", "upload", "symbols", "write"])
Project.objects.update(skip_patterns="log_fatal", timezone="Europe/Berlin")
Library.objects.create(
    project=Project.objects.get(), name="Player", symbols="play*",
    tracker_kind="github", tracker_url="https://github.com/example/player",
)
"""


def fill_default(server):
    site, api = Site(server, "default"), server.api
    server.run("subscribe", "team@example.com")
    site.upload_build(crashy.STRIPPED, app_version="2.0")
    site.upload_build(crashy.DEBUG)
    site.upload(crashy.tombstone(), tag="model:small")
    server.python(PEOPLE)
    site.upload(crashy.lldb_backtrace(image_list=True), os_version="26.4")
    site.upload(tombstone("log_fatal", "play_track", message="Track 7 is missing", pid=7))
    site.upload(backtrace("play_queue"), os_version="26.4")
    site.upload("No crash here.")
    for response in (
        api.patch("issues/1/", json={"resolved_in": "2.1", "assignee": "member"}),
        api.post("issues/3/merge/", json={"issues": [4]}),
        api.patch("crashes/4/", json={"os_version": "26.5", "device": "iPhone17,3"}),
        api.post("issues/3/filings/", json={"reference": "FB1234567", "workaround": "Restart"}),
    ):
        response.raise_for_status()
    server.run("digest", "--now")


SHOP = """
shop = Project.objects.create(slug="shop", name="Shop")
OwnCode.objects.create(project=shop, name="libshop.so")
OwnTracker.objects.create(
    project=shop, tracker_kind="github", tracker_url="https://github.com/example/shop"
)
member = User.objects.get(username="member")
Identity.objects.create(user=member, issuer="https://id.example", subject="7")
"""
#: The later ones stay in the database.
MOVE_UPLOADS = """
from django.conf import settings
from ingest.uploads import batches
settings.HAS_STORAGE_URL = True
batches.start_batches()
batches.write_pending()
"""


def fill_shop(server, receiver):
    """Add a project with what release 0.2.0 brought."""
    server.python(SHOP)
    site = Site(server, "shop")
    channel = {"type": "webhook", "url": receiver.url, "name": "On call"}
    site.api.post("projects/shop/channels/", json=channel).raise_for_status()
    with tempfile.TemporaryDirectory() as folder:
        add_sources(site, Path(folder))
        add_device_names(server, Path(folder))
    server.python(MOVE_UPLOADS)
    add_joins_and_splits(site)
    add_from_the_field(site)
    eventually(receiver.take)


def add_sources(site, folder):
    app = sourced_app.build(folder)
    sources = {path: text.encode() for path, text in sourced_app.sources()}
    bundle = folder / "libshop.src.zip"
    bundle.write_bytes(source_bundle(app.build_id, sources))
    site.upload_build(app.library, app_version="1.2.0", commit=sourced_app.COMMIT)
    site.upload_build(bundle)
    repository = {"url": sourced_app.REPOSITORY, "kind": "github", "prefixes": [sourced_app.ROOT]}
    site.api.put("projects/shop/repository/", json=repository).raise_for_status()
    site.upload(app.crash(*sourced_app.IN_OWN_HEADER), name="sourced.txt", install="first phone")


def add_device_names(server, folder):
    (folder / "devices.csv").write_bytes(devices.as_downloaded("Google,Pixel 9,tokay,Pixel 9"))
    server.run("devices", folder / "devices.csv")


def add_joins_and_splits(site):
    anchor = alike(1)
    site.upload(anchor, name="anchor.txt")
    site.upload(alike(2), name="joined.txt")
    site.upload(f"Seen again:\n{anchor}", name="copy.txt")
    site.upload(zipped({"line-10.txt": at_line(10), "notes.txt": "No crash here."}), name="two.zip")
    issue = site.upload(at_line(90), name="split.txt")["crashes"][0]["issue"]
    variants = site.api.get(f"issues/{issue}/variants/").json()["results"]
    chosen = [variant["id"] for variant in variants if ":90" in variant["title"]]
    site.api.post(f"issues/{issue}/split/", json={"variants": chosen}).raise_for_status()


def add_from_the_field(site):
    site.upload_build(java_app.MAPPING, mapping_uuid=java_app.UUID)
    site.upload(minidumps.true_dump().data, name="unwalked.dmp")
    dsn = httpx.URL(site.server.run("dsn", "--project", "shop"))
    route = f"{site.server.url}/api{dsn.path}/envelope/?sentry_key={dsn.username}"
    sessions = [envelopes.session(status, init=True) for status in ("exited", "exited", "crashed")]
    event = sentry_events.enveloped(json.loads(java_app.event()))
    for body in (event, envelopes.envelope(*sessions)):
        httpx.post(route, content=body, trust_env=False).raise_for_status()
    usage = [{"day": "2026-06-15", "app_version": "1.1.0", "sessions": 900}]
    site.api.put("projects/shop/usage/", json=usage).raise_for_status()
    eventually(lambda: site.issues(q="com.example.Player"))
