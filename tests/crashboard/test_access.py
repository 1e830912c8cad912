"""Every route, asked by everyone. A route without a rule here fails."""

import copy
import re
from urllib.parse import quote

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils.http import urlsafe_base64_encode

from crashboard.accounts.models import Scope, Token, User
from crashboard.digests.models import Subscription
from crashboard.sentry import dsns
from crashboard.sources.models import Repository
from crashboard.upstream.models import Filing, Library, OwnTracker
from ingest.issues import triage
from ingest.issues.corrections import correct_crash
from symbols.models import BuildFile
from tests.support import crashy, envelopes
from tests.support.crashes import add_build, crash, tombstone, upload
from tests.support.suggested import suggestion

ROLES = ("viewer", "member", "admin")
TOKENS = tuple(f"token:{scope}" for scope in Scope)
ANYONE = {"anonymous", "dsn", *ROLES, *TOKENS}
VIEWER, MEMBER, ADMIN = (set(ROLES[start:]) for start in range(3))


def scope(*names):
    return {f"token:{name}" for name in (*names, "admin")}


def form(who):
    return {"GET": who, "POST": who}


def each(rule, names):
    return dict.fromkeys(names.split(), rule)


READ, WRITE, BUILDS = scope("read"), scope("write"), scope("read", "symbols")
#: Route name -> method -> who gets through. Any other method lets nobody through.
RULES = {
    **each({"GET": ANYONE}, "healthz api:schema api-docs"),
    **each(form(ANYONE), "login reset-password set-password unsubscribe"),
    "logout": {"POST": ANYONE},
    **each({"POST": {"dsn"}}, "sdk-envelope sdk-minidump"),
    **each(
        {"GET": VIEWER},
        """home issues os-versions os-versions-csv issue issue-csv issue-similar issue-crashes crash
        crash-threads issue-upstream upstream-report uploads upload upload-original builds
        build-upload missing-builds paste-progress paste-summary project-changes issue-history""",
    ),
    **each({"GET": VIEWER}, "releases release"),
    **each({"GET": VIEWER}, "suggestions issue-suggestions issue-joins issue-compare match"),
    **each({"GET": VIEWER}, "issues-export crashes-export"),
    **each({"GET": READ}, "api:issues-export api:crashes-export"),
    "match-actions": {"POST": MEMBER},
    **each({"GET": READ}, "api:suggestions api:issue-suggestions api:joins"),
    **each({"POST": WRITE}, "api:match-accept api:match-dismiss api:match-undo"),
    "api:project": {"GET": READ, "PATCH": scope()},
    "upload-minidump": {"GET": ADMIN},
    "crash-log": {"GET": VIEWER},
    "account": form(VIEWER),
    # These are about the viewer's subscription, which is not the member's to see.
    "digest-settings": form({"viewer", "admin"}),
    **each({"GET": {"viewer", "admin"}}, "digest-preview digest-deliveries"),
    **each({"POST": {"viewer", "admin"}}, "digest-test digest-remove"),
    **each(form(MEMBER), "paste crash-correct filing-new filing-edit"),
    **each({"GET": MEMBER}, "build-download project-setup setup-arrivals"),
    **each({"POST": ADMIN}, "dsn-rotate dsn-revoke device-list-remove"),
    **each(form(ADMIN), "device-names"),
    **each(
        {"POST": MEMBER},
        "triage crash-build filing-remove paste-preview upload-retry build-receive build-retry project-demo",
    ),
    **each(
        form(ADMIN),
        """users tokens project-new project-settings project-delete project-trackers library-new
        library-edit digest-new user-address""",
    ),
    **each(
        {"POST": ADMIN},
        """user-role user-link user-unlink user-activate user-deactivate token-revoke issue-delete
        crash-delete upload-delete build-delete library-remove own-tracker-remove
        own-code-record own-code-remove build-sources-remove""",
    ),
    **each(
        {"GET": READ},
        """metrics api:projects api:issues api:upload-raw api:crashes api:trend api:similar
        api:history api:upstream api:changes api:releases api:release""",
    ),
    **each({"GET": BUILDS}, "api:missing api:build-upload"),
    **each({"POST": WRITE}, "api:build-choice api:comments api:merge api:unmerge"),
    **each({"GET": READ, "PATCH": WRITE, "DELETE": scope()}, "api:crash api:issue"),
    **each({"GET": VIEWER}, "issue-variants issue-top-variants"),
    **each({"POST": MEMBER}, "issue-split issue-unsplit"),
    "api:variants": {"GET": READ},
    "api:brief": {"GET": READ},
    "issue-brief": {"GET": VIEWER},
    **each({"POST": WRITE}, "api:split api:unsplit"),
    "api:lookup": {"POST": READ},
    "api:numbered-issue": {"GET": READ},
    "api:token": {"GET": set(TOKENS)},
    "api:usage": {"PUT": WRITE},
    "api:uploads": {"GET": READ, "POST": scope("upload")},
    "api:upload": {"GET": READ},  # An upload token sees its own, and this one is not.
    "api:filings": {"GET": READ, "POST": WRITE},
    "api:filing": {"PATCH": WRITE, "DELETE": WRITE},
    "api:builds": {"GET": BUILDS, "POST": scope("symbols")},
    "api:build": {"GET": BUILDS, "DELETE": scope()},
    **each(form(ADMIN), "alert-channels channel-edit"),
    **each({"POST": ADMIN}, "channel-test channel-remove"),
    "channel-results": {"GET": ADMIN},
    "api:channels": form(scope()),
    "api:channel": dict.fromkeys(("GET", "PATCH", "DELETE"), scope()),
    "api:channel-test": {"POST": scope()},
    "api:build-version": {"PUT": scope("symbols"), "DELETE": scope("symbols")},
    "build-version-remove": {"POST": MEMBER},
    "api:build-sources": {"GET": scope("symbols"), "DELETE": scope()},
    "api:build-commit": {"PUT": scope("symbols"), "DELETE": scope("symbols")},
    **each({"POST": MEMBER}, "build-commit-add build-commit-remove"),
    "repository": form(ADMIN),
    "repository-remove": {"POST": ADMIN},
    "api:repository": {"GET": READ, "PUT": scope(), "DELETE": scope()},
    "api:suggested-prefixes": {"GET": scope()},
    "api:build-file": {"GET": scope("symbols")},
    **each(
        {"GET": scope("symbols")},
        "debuginfo executable sentry-cli:root sentry-cli:repos sentry-cli:release-files",
    ),
    **each(
        {"POST": scope("symbols")},
        """sentry-cli:assemble sentry-cli:mappings sentry-cli:mapping-releases sentry-cli:artifacts
        sentry-cli:releases sentry-cli:deploys""",
    ),
    "sentry-cli:chunks": form(scope("symbols")),
    "sentry-cli:release": {"PUT": scope("symbols")},
}
#: Without an id these mean the subscription of whoever asks.
OWN_SUBSCRIPTION = {"digest-settings": form(VIEWER), "digest-preview": {"GET": VIEWER}}
#: The routes that belong to no project.
INSTALLATION_WIDE = {
    "api:schema",
    "api:projects",
    "api:token",
    "api:builds",
    "api:build",
    "api:build-commit",
    "api:build-file",
    "api:build-sources",
    "api:build-version",
    "api:build-upload",
}
HOSTILE = "<script>alert(1)</script>\"'=<img src=x>"


def routes(patterns=None, prefix="/", namespace=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = f"{prefix}{pattern.pattern}"
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, path, inner)
        else:
            yield f"{namespace}{pattern.name}", path


def rule_for(name, path):
    return (OWN_SUBSCRIPTION.get(name) if "<int:pk>" not in path else None) or RULES[name]


@pytest.fixture
def url(project, viewer, member, admin, monkeypatch):
    """Make one of everything, out of hostile text, and return a function that fills a route in."""
    monkeypatch.setattr("crashboard.dashboard.views.projects.find_or_start", lambda: project)
    project.name, project.joins_similar_stacks = HOSTILE, False
    project.save()
    builds = add_build(crashy.UNSTRIPPED, app_version=HOSTILE)
    frames = (f"0000000000001000  /data/<img src=x>.so ({HOSTILE}+4)", "play")
    facts = dict.fromkeys(("app_version", "os_build"), HOSTILE) | {"tags": {"<img src=x>": HOSTILE}}
    stored = crash(project, tombstone(*frames, message=HOSTILE), **facts)
    stored = correct_crash(stored, {"os_version": HOSTILE, "device": HOSTILE})
    crash(project, tombstone(*frames, message=HOSTILE), app_version="1.0")
    triage.comment(stored.issue, HOSTILE, member)
    type(builds).objects.update(name=HOSTILE)
    project.uploads.update(name=HOSTILE)
    Token.issue(["read"], name=HOSTILE)
    tracker = {"tracker_kind": "link", "tracker_url": "https://example.com/bugs"}
    OwnTracker.objects.create(project=project, **tracker)
    user = User.objects.create_user("newcomer")
    subscription = Subscription.objects.create(project=project, user=viewer, email=viewer.email)
    filing = Filing.objects.create(issue=stored.issue, reference="FB1234567", workaround=HOSTILE)
    channel = project.channels.create(type="mail", email="team@example.com", name=HOSTILE)
    file = BuildFile.objects.get()
    file.build.commits.create(commit="9fceb02", since=file.created_at)
    Repository.objects.create(
        project=project,
        url="https://github.com/acme/app",
        kind="github",
        prefixes=[{"path": HOSTILE}],
    )
    similar = crash(project, tombstone(f"other{HOSTILE}", message=HOSTILE))
    match = suggestion(similar, stored, reason=HOSTILE)
    with_dump = upload(project, envelopes.envelope(envelopes.dump()))
    #: The path's words before a parameter -> its value.
    values = {
        "organizations": "any",
        "0/projects": "any",
        "<organization>": project.slug,
        "releases": "1.0",
        "/versions": quote(HOSTILE),
        "/commits": "9fceb02",
        "buildid": crashy.BUILD_ID,
        "projects": project.slug,
        "/api": project.pk,
        "/os": "Android-14",
        "<slug:slug>/issues": stored.issue.number,
        "issues": stored.issue_id,
        "compare": similar.issue_id,
        "matches": match.pk,
        "crashes": stored.pk,
        "builds/uploads": builds.pk,
        "build-uploads": builds.pk,
        "uploads": stored.upload_id,
        "v1/builds": crashy.BUILD_ID,
        "builds": file.build_id,
        "files": file.pk,
        "filings": filing.pk,
        "dsns": dsns.current(project).pk,
        "libraries": Library.objects.create(
            project=project, name=HOSTILE, symbols="x*", **tracker
        ).pk,
        "own-code": project.own_code.create(name=HOSTILE).pk,
        "alerts": channel.pk,
        "channels": channel.pk,
        "digests": subscription.pk,
        "unsubscribe": subscription.token,
        "users": user.pk,
        "tokens": Token.objects.get().pk,
        "password": urlsafe_base64_encode(str(user.pk).encode()),
        "<uidb64>": default_token_generator.make_token(user),
    }

    def value(match):
        before = match.string[: match.start() - 1]
        return str(next(found for words, found in values.items() if before.endswith(words)))

    def fill_in(path):
        if path.endswith("<uuid:pk>/minidump/"):
            return f"/uploads/{with_dump.pk}/minidump/"
        query = f"?ids={stored.upload_id}" if "/paste/" in path else ""
        return re.sub(r"<[^>]+>", value, path) + query

    return fill_in


def ask(client, method, address):
    """Make a request, and undo what it did."""
    with transaction.atomic():
        cookies = copy.deepcopy(client.cookies)
        response = client.generic(method, address)
        transaction.set_rollback(True)
    client.cookies = cookies
    return response


def got_through(response):
    assert response.status_code < 500
    to_sign_in = response.get("Location", "").startswith("/login/?next=")
    return not to_sign_in and response.status_code not in {401, 403, 404, 405}


def test_every_route_has_a_rule():
    assert {name for name, _ in routes()} == RULES.keys()


def test_every_route_lets_through_whom_its_rule_names(url, project, client, signed_in, with_token):
    key = dsns.current(project).key
    in_every_place = {"X-Sentry-Auth": f"Sentry sentry_key={key}", "Authorization": f"Bearer {key}"}
    clients = {"anonymous": client, "dsn": Client(headers=in_every_place)}
    clients |= {role: signed_in(User.objects.get(username=role)) for role in ROLES}
    clients |= {name: with_token(name.removeprefix("token:")) for name in TOKENS}
    wrong = {}
    for name, path in routes():
        others = ("PUT", "PATCH", "DELETE") if name.startswith(("api:", "sentry-cli:")) else ()
        for method in ("GET", "POST", *others):
            admitted = {who for who in clients if got_through(ask(clients[who], method, url(path)))}
            if admitted != rule_for(name, path).get(method, set()):
                wrong[method, name, path] = sorted(admitted)
    assert not wrong, "\n".join(map(str, wrong.items()))


@pytest.mark.parametrize(
    "path", ["/accounts/oidc/sso/login/", "/accounts/oidc/sso/login/callback/"]
)
def test_single_sign_on_has_no_routes_while_it_is_off(path, client, admin, signed_in):
    """While it is on, they are open to anyone: tests/browser/test_single_sign_on.py."""
    assert {each.get(path).status_code for each in (client, signed_in(admin))} == {404}


def test_a_token_cannot_reach_another_project(url, other_project, with_token):
    outsider = with_token("admin", project=other_project)
    reached = [
        (method, name)
        for name, path in routes()
        if (name.startswith("api:") and name not in INSTALLATION_WIDE)
        or name == "metrics"
        or "<project>" in path
        for method in RULES[name]
        if got_through(ask(outsider, method, url(path)))
    ]
    assert reached == []
    assert not got_through(ask(outsider, "DELETE", f"/api/v1/builds/{crashy.BUILD_ID}/"))
    assert outsider.get("/api/v1/projects/").json()["results"] == [
        {"slug": "other", "name": "Other App"}
    ]


def test_every_form_needs_its_csrf_token(url, admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)
    unguarded = {
        name
        for name, path in routes()
        if "POST" in RULES[name] and got_through(ask(client, "POST", url(path)))
    }
    assert unguarded == {"unsubscribe"}  # Mail clients post it, and its URL is the secret.


def test_text_stays_text_on_every_page(url, admin, signed_in):
    client, pages_with_the_text = signed_in(admin), set()
    for name, path in routes():
        response = ask(client, "GET", url(path))
        policy = response["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in "".join(re.findall("script-src[^;]*", policy))
        if response["Content-Type"].startswith("text/html"):
            page = response.content.decode()
            assert "<script>alert" not in page, name
            assert "<img src=x" not in page, name
            if "&lt;script&gt;" in page:
                pages_with_the_text.add(name)
    assert pages_with_the_text >= {"issues", "issue", "os-versions", "uploads", "builds", "tokens"}
