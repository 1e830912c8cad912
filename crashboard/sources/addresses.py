"""Reading a repository's address from what people paste: a page's URL or a Git remote.

No error repeats the text, since it may hold a password.
"""

import re
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ValidationError

from crashboard.sources.models import MAX_URL, Repository

Kind = Repository.Kind

#: With a token or a page's path, it is longer than what is kept.
MAX_PASTED = 2000
#: Hosts whose pages are elsewhere, or that need no choice of kind.
KNOWN_HOSTS = {
    "github.com": ("github.com", Kind.GITHUB),
    "www.github.com": ("github.com", Kind.GITHUB),
    "ssh.github.com": ("github.com", Kind.GITHUB),
    "gitlab.com": ("gitlab.com", Kind.GITLAB),
    "www.gitlab.com": ("gitlab.com", Kind.GITLAB),
    "altssh.gitlab.com": ("gitlab.com", Kind.GITLAB),
}
OTHER_SERVICES = ("bitbucket.org", "dev.azure.com", "visualstudio.com", "googlesource.com")
WEB_SCHEMES = ("http", "https")
GIT_SCHEMES = ("ssh", "git")
#: In GitLab's URLs, what ends the project's path. No group or project can be named so.
GITLAB_PAGES = ("-", "tree", "blob", "commits", "raw", "blame")

# git@github.com:acme/app.git, but not git.example.com:8443/acme/app
_SCP_FORM = re.compile(
    r"(?:ssh://(?!.*:\d+/))?(?P<host>[^/:@]+@[^/:@]+|[^/:@]+(?!:\d+/)):(?!//)/?(?P<path>[^@]*)"
)
# "-work" in "github.com-work", the usual name of a second account in ~/.ssh/config
_SSH_ALIAS = re.compile(r"(?<=^git(?:hub|lab)\.com)[-_][\w-]+$")
# git.example.com, or the IPv6 address fd00::1
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+")
# acme, my_app.ios
_NAME = re.compile(r"(?!\.+$)[\w.-]+", re.ASCII)
# "user:token@" in "https://user:token@github.com/acme/app", and a query
_SECRETS = re.compile(r"(?:(?<=://)|^(?!.*://)(?!git@)).*@|[?#].*", re.DOTALL)

EXAMPLE = "Enter the repository's address, such as https://github.com/acme/app."


class Address(NamedTuple):
    url: str
    kind: str


def read_address(text: str, kind: str = "") -> Address:
    """Return a repository's home page. Without a `kind`, the address must show it."""
    url = _split(text)
    host = _SSH_ALIAS.sub("", url.hostname or "")
    names = [name for name in url.path.split("/") if name]
    if host.endswith(OTHER_SERVICES):
        raise ValidationError("Links can lead only to GitHub and GitLab.")
    if host in KNOWN_HOSTS:
        host, kind = KNOWN_HOSTS[host]
        origin = f"https://{host}"
    else:
        origin = _origin(url, host)
        kind = kind or kind_shown_by(origin + url.path)
    if not kind:
        raise ValidationError(
            "The address does not show whether its server runs GitHub or GitLab. Choose the kind."
        )
    home_page = f"{origin}/{_project_path(names, kind)}"
    if len(home_page) > MAX_URL:
        raise ValidationError(f"The address is longer than {MAX_URL} characters.")
    return Address(home_page, kind)


def without_secrets(text: str) -> str:
    """Make an address fit to be shown again, even if it cannot be read."""
    return _SECRETS.sub("", text) if len(text) <= MAX_PASTED else ""


def _split(text: str) -> SplitResult:
    text = text.strip().removeprefix("git clone ").strip(" \"'<>").removeprefix("git+")
    if remote := _SCP_FORM.fullmatch(text):
        text = f"ssh://{remote['host']}/{remote['path']}"
    try:
        url = urlsplit(text if "://" in text else f"https://{text}")
        _ = url.port  # It is checked only when it is read.
    except ValueError:
        raise ValidationError(EXAMPLE) from None
    has_host = _HOST.fullmatch(url.hostname or "")
    if url.scheme not in WEB_SCHEMES + GIT_SCHEMES or not has_host or url.path.count("/") < 2:
        raise ValidationError(EXAMPLE)
    return url


def kind_shown_by(url: str) -> str:
    """Return the kind that a URL gives away, or ""."""
    words = re.split(r"[.-]", urlsplit(url).hostname or "")
    if "gitlab" in words or "/-/" in url:
        return Kind.GITLAB
    if "github" in words or "ghe" in words:
        return Kind.GITHUB
    return ""


def _origin(url: SplitResult, host: str) -> str:
    host = f"[{host}]" if ":" in host else host
    if url.scheme in GIT_SCHEMES:  # Its port is not that of the pages.
        return f"https://{host}"
    return f"{url.scheme}://{host}:{url.port}" if url.port else f"{url.scheme}://{host}"


def _project_path(names: list[str], kind: str) -> str:
    """Leave out the page that was open, such as "tree/main". Only GitLab has subgroups."""
    kept = names[:2]
    if kind == Kind.GITLAB:
        for name in names[2:]:
            if name in GITLAB_PAGES:
                break
            kept.append(name)
    path = "/".join(kept).removesuffix(".git")
    if len(kept) < 2 or "-" in kept or not all(map(_NAME.fullmatch, path.split("/"))):
        raise ValidationError(EXAMPLE)
    return path
