import pytest

from tests.support.servers import Installation


def test_the_defaults_are_safe(tmp_path):
    show = "from django.conf import settings as s; print(s.DEBUG, s.SECRET_KEY)"
    one, other = Installation(tmp_path / "one"), Installation(tmp_path / "other")
    debug, key = one.python(show).split()
    assert debug == "False"
    assert one.python(show) == f"False {key}" != other.python(show)
    assert (one.data / "secret_key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("value", "expected"), [("True", "True"), ("1", "True"), ("off", "False")])
def test_debug_is_a_switch(tmp_path, value, expected):
    show = "from django.conf import settings; print(settings.DEBUG)"
    assert Installation(tmp_path, CRASHBOARD_DEBUG=value).python(show) == expected


def test_an_https_installation_passes_the_deployment_checks(tmp_path):
    shell = Installation(tmp_path, CRASHBOARD_URL="https://crashes.example.com")
    assert "no issues" in shell.run("check", "--deploy", "--fail-level", "WARNING")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CRASHBOARD_URL", "crashes.example.com"),
        ("CELERY_BROKER_URL", "127.0.0.1:6379"),
        ("CRASHBOARD_DEBUG", "maybe"),
        ("CRASHBOARD_MAIL_FROM", "Crashboard"),
        ("CRASHBOARD_MAX_FRAMES", "many"),
        ("CRASHBOARD_STORAGE_URL", "/builds"),
        ("CRASHBOARD_WEBHOOK_NETWORKS", "10.0.0.0/8,intranet"),
        ("DATABASE_URL", "mysql://localhost/crashes"),
        ("EMAIL_URL", "localhost:25"),
    ],
)
def test_a_malformed_value_stops_the_start(tmp_path, name, value):
    result = Installation(tmp_path, **{name: value}).attempt("check")
    assert result.returncode == 1
    assert result.stderr.startswith(f"crashboard: {name} must")
