"""What people paste as a repository's address."""

import pytest
from django.core.exceptions import ValidationError

from crashboard.sources.addresses import read_address, without_secrets


@pytest.mark.parametrize(
    "pasted",
    [
        "https://github.com/acme/app",
        " https://github.com/acme/app.git/\n",
        "http://WWW.GitHub.com/acme/app/",
        "github.com/acme/app",
        "https://github.com/acme/app/tree/main/@scope/ink?tab=readme#top",
        "https://github.com/acme/app/blob/9fceb02/src/a%20b.cpp#L3",
        "git@github.com:acme/app.git",
        "git clone git@github.com-work:acme/app.git",
        "org-123@github.com:/acme/app",
        "ssh://git@ssh.github.com:443/acme/app.git",
        "ssh://git@github.com:acme/app.git",
        "git://github.com/acme/app.git",
        "git+https://github.com/acme/app.git",
        "https://x-access-token:s3cr@t@github.com/acme/app.git",
        "kim:s3cret@github.com/acme/app",
        '"https://github.com/acme/app"',
    ],
)
def test_every_form_gives_the_home_page(pasted):
    assert read_address(pasted) == ("https://github.com/acme/app", "github")


@pytest.mark.parametrize(
    ("pasted", "chosen", "url", "kind"),
    [
        ("git@gitlab.com:acme/mobile/app.git", "", "https://gitlab.com/acme/mobile/app", "gitlab"),
        ("gitlab.com/acme/mobile/app/-/tree/main", "", "https://gitlab.com/acme/mobile/app", "gitlab"),
        ("https://gitlab.com/acme/app/tree/main", "github", "https://gitlab.com/acme/app", "gitlab"),
        ("http://code:8080/a/b/c/-/issues", "", "http://code:8080/a/b/c", "gitlab"),
        ("ssh://git@gitlab.acme.io:2222/a/b.git", "", "https://gitlab.acme.io/a/b", "gitlab"),
        ("https://github.acme.io/a/b/pulls", "", "https://github.acme.io/a/b", "github"),
        ("git.acme.io:8443/a/b.ios", "github", "https://git.acme.io:8443/a/b.ios", "github"),
        ("https://github.acme.io/a/b/c", "gitlab", "https://github.acme.io/a/b/c", "gitlab"),
        ("http://[fd00::1]:81/a/b", "gitlab", "http://[fd00::1]:81/a/b", "gitlab"),
    ],
)  # fmt: skip
def test_subgroups_and_servers_of_ones_own(pasted, chosen, url, kind):
    assert read_address(pasted, chosen) == (url, kind)


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("https://git.acme.io/acme/app", "Choose the kind"),
        ("git@bitbucket.org:acme/app.git", "only to GitHub and GitLab"),
        ("https://github.com/acme/" + "a" * 500, "longer than 500"),
        ("https://github.com/acme/", "such as"),
        ("https://gitlab.com/acme/-/issues", "such as"),
        ("acme/app", "such as"),
        ("/home/kim/src/app", "such as"),
        ("javascript://github.com/acme/app", "such as"),
        ("file:///srv/git/app.git", "such as"),
        ("https://github.com/acme/..", "such as"),
        ('https://github.com/acme/a"b', "such as"),
        ("https://github.com:99999/acme/app", "such as"),
        ("https://kim:s3/cret@github.com/acme/app", "such as"),
    ],
)
def test_what_is_no_repository_is_refused(pasted, cause):
    with pytest.raises(ValidationError, match=cause):
        read_address(pasted)


@pytest.mark.parametrize(
    ("pasted", "shown"),
    [
        ("https://kim:s3/cr#et@git.acme.io/a", "https://git.acme.io/a"),
        ("kim:s3cret@git.acme.io/a?private_token=s3cret", "git.acme.io/a"),
        ("git@git.acme.io:a/b.git", "git@git.acme.io:a/b.git"),
    ],
)
def test_a_refused_address_is_shown_without_its_secrets(pasted, shown):
    assert without_secrets(pasted) == shown
