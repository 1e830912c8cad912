import re
import shlex

import pytest
from django.test import Client

from crashboard.accounts.models import Scope, Token
from crashboard.accounts.views.tokens import curl_line
from tests.support.pages import query_count


@pytest.fixture
def client(signed_in, admin):
    return signed_in(admin)


def test_a_token_is_shown_once_works_and_is_revoked(client, project):
    made = client.post("/tokens/", {"name": "CI", "scopes": ["read", "upload"], "project": "app"})
    secret, token = made.context["secret"], Token.objects.get()
    assert secret in made.text
    assert "no-store" in made["Cache-Control"]
    assert (token.scopes, token.project, token.created_by.username) == (
        ["read", "upload"],
        project,
        "admin",
    )
    later = client.get("/tokens/").text
    assert secret not in later
    assert "never used" in later

    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/projects/app/issues/").status_code == 200
    assert "last used" in client.get("/tokens/").text
    client.post(f"/tokens/{token.pk}/revoke/")
    assert script.get("/api/v1/projects/app/issues/").status_code == 401


@pytest.mark.parametrize(
    ("scope", "route"),
    [
        (Scope.UPLOAD, "projects/app/uploads/?wait=1"),
        (Scope.SYMBOLS, "builds/?wait=1"),
        (Scope.READ, "projects/app/issues/"),
        (Scope.WRITE, "issues/ID/"),
        (Scope.ADMIN, "projects/app/issues/"),
    ],
)
def test_the_curl_line_suits_the_scope(project, scope, route):
    words = shlex.split(curl_line("cb_x", [scope], None).replace("\\\n", ""))
    assert words[:3] == ["curl", "-H", "Authorization: Bearer cb_x"]
    assert words[-1] == f"http://127.0.0.1:8000/api/v1/{route}"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"scopes": []}, "Choose at least one scope"),
        ({"scopes": ["root"]}, "Select a valid choice"),
        ({"project": "gone"}, "Select a valid choice"),
        ({"project": "\0"}, "Null characters"),
    ],
)
def test_a_refused_token_names_the_cause(client, fields, message):
    assert message in client.post("/tokens/", {"name": "CI", "scopes": ["read"]} | fields).text
    assert not Token.objects.exists()


def test_queries_do_not_grow_with_tokens(client, admin, project):
    Token.issue(["read"], project=project, created_by=admin)
    few = query_count(client, "/tokens/")
    for _ in range(9):
        Token.issue(["read"], project=project, created_by=admin)
    assert query_count(client, "/tokens/") == few


def test_a_form_that_is_sent_twice_makes_one_token(client):
    def filled(page):
        form_id = re.search(r'name="form_id" value="([^"]+)"', page.text)[1]
        return {"name": "CI", "scopes": ["read"], "form_id": form_id}

    fields = filled(client.get("/tokens/"))
    made = client.post("/tokens/", fields)
    again = client.post("/tokens/", fields, follow=True)
    assert "“CI” was already created" in again.text
    assert made.context["secret"] not in again.text
    assert Token.objects.count() == 1

    client.post("/tokens/", filled(made))
    assert Token.objects.count() == 2
