import pytest

from crashboard.sentry import discards, dsns


@pytest.fixture
def dsn(project):
    return dsns.current(project)


@pytest.fixture
def send(client, dsn):
    """Post a body with the project's key."""

    def post(body, route="envelope/", *, os="", key=dsn.key, content_type="text/plain", **headers):
        path = f"{f'/os/{os}' if os else ''}/api/{dsn.project_id}/{route}"
        if key:
            headers["x_sentry_auth"] = f"Sentry sentry_version=7, sentry_key={key}"
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.generic("POST", path, body, content_type, headers=headers)

    return post


@pytest.fixture
def discarded(project):
    return lambda: {row.reason.value: row.count for row in discards.recent(project)}
