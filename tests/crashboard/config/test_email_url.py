import pytest
from django.core.exceptions import ImproperlyConfigured

from crashboard.config.email_url import mail_settings


@pytest.mark.parametrize(
    ("url", "port", "starttls", "tls", "fallback_port"),
    [
        ("smtp://host", 25, False, False, None),
        ("smtp+tls://host", 25, True, False, None),
        ("smtp+tls://host:587", 587, True, False, None),
        ("smtp+ssl://host", 465, False, True, None),
        ("smtp+ssl://host:587", 587, False, True, None),
        ("smtps://host", 465, False, True, 25),
        ("smtps://host:465", 465, False, True, 465),
        ("smtps://host:2525", 2525, False, True, 2525),
        ("smtps://host:587", 587, True, False, None),
        ("smtps://host:25", 25, True, False, None),
        ("smtp://host:587?EMAIL_USE_TLS=True", 587, True, False, None),
        ("smtp://host:587?email_use_tls=false", 587, False, False, None),
        ("smtp+tls://host:465?email_use_ssl=1", 465, False, True, None),
    ],
)
def test_the_scheme_and_port_choose_the_encryption(url, port, starttls, tls, fallback_port):
    names = ("EMAIL_PORT", "EMAIL_USE_TLS", "EMAIL_USE_SSL", "CRASHBOARD_MAIL_STARTTLS_PORT")
    found = mail_settings(url)
    assert [found[name] for name in names] == [port, starttls, tls, fallback_port]


def test_a_login_may_hold_a_bare_at_sign_or_plus():
    found = mail_settings("smtp://ada@example.com:a+b@c@host")
    assert (found["EMAIL_HOST_USER"], found["EMAIL_HOST_PASSWORD"]) == ("ada@example.com", "a+b@c")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("imap://ada:secret@host", "must start with smtp://"),
        ("smtp://ada:secret/x@host", "write / as %2F"),
        ("smtp://ada:12#secret@host", "# as %23"),
        ("smtp://ada:secret[@host", r"\[ as %5B"),
        ("smtp://ada:secret@host:mail", "must look like"),
        ("smtp://ada:secret@host?email_use_tls=maybe", "email_use_tls in EMAIL_URL must be true"),
        ("smtp://ada:secret@host?email_use_tls=1&email_use_ssl=1", "both"),
    ],
)
def test_a_malformed_url_is_named_without_its_password(url, cause):
    with pytest.raises(ImproperlyConfigured, match=cause) as raised:
        mail_settings(url)
    assert "secret" not in str(raised.value)
    assert raised.value.__context__ is None
