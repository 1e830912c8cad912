"""Take what is private out of a crash's text before it leaves."""

import re

from crashboard.upstream.reports.labelled_secrets import REMOVED, remove_labelled_secrets

#: Longer text is cut first, which also bounds the patterns' work.
MAX_TEXT = 2_000

# https://user:token@example.com/a?key=1    file:///Users/ada/Library/model.bin
_URL = re.compile(r"\b[a-zA-Z][a-zA-Z0-9+.-]{1,15}:\\?/\\?/[^\s'\"”<>]+")
# /Users/Ada King/src/pool.cc    C:\Users\ada    /home/ada
_HOME = re.compile(
    r"(?:\b[A-Za-z]:)?[/\\](?:Users|home)[/\\](?:[^/\\\n'\":]{1,40}(?=[/\\])|[^\s/\\'\"]+)"
)
# ~/Library/Application Support/Notes/a.db    /data/app/~~Qx==/com.example-1/lib/arm64/liba.so
_FOLDERS = re.compile(
    r"(?<![\w.])(?:~|[A-Za-z]:|\.{1,2})?[/\\](?:[^\s/\\'\"]+(?: [A-Z][^\s/\\'\"]*)*[/\\])+"
)
_EMAIL = re.compile(r"[\w.+-]{1,64}(?:@|%40)[\w-]+(?:\.[\w-]+)+")
#: Credentials that need no label, because their form gives them away.
_CREDENTIAL = re.compile(
    r"""
        (?<=[Bb]earer\ |BEARER\ )(?:token\ )?[^\s'"\\]+         # Bearer abc
      | (?<=Basic\ )(?=[A-Za-z+/]*[\d=]|.\w*[a-z][A-Z])[A-Za-z\d+/]{8,}=*   # Basic YWRhOnB3
      | \beyJ[\w-]{8,}(?:\.[\w-]*){0,4}                         # a JSON web token
      | (?<=PRIVATE\ KEY-----)(?s:.+)                           # a key in PEM form
      | \b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|hf_|AIza|ya29\.)
        (?=[\w-]*[A-Z\d])[\w.-]{16,}                            # the keys of well-known services
      | \bA[KS]IA[A-Z\d]{16}\b
    """,
    re.VERBOSE,
)
# 2001:db8::1    fe80::1%en0    ::ffff:10.0.0.1    and what only looks so: 10:02:11    c10::add
_COLON_GROUPS = re.compile(
    r"(?<!\w)(?<!\w\.)(?!:[^:])(?:[0-9a-f]{0,4}:){2,}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{1,5}|(?<=::))"
    r"(?:%\w+)?(?!\w|::)",
    re.IGNORECASE,
)
# a::b    c10::add    ::add    but not the local addresses fe80::a and fd12::b
_SCOPED_NAME = re.compile(r"(?!fe80|f[cdf]\w?\d)(?:[a-f]\w*)?(?:::(?:[a-f]\w*)?)+", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"""
        (?P<needed>
            \b(?:build[-_\ ]?id|version|pc|lr|sp|addr|address)[:=\ ]{1,3}[0-9a-f]{16,}\b
          | \bversion[:=\ ]{1,3}\d+(?:\.\d+){3}\b               # version 1.2.3.4
          | \b(?:0000|b400)00[0-9a-f]{10}\b                     # an address, padded or tagged
          | \b(?:18446744\d{12}|92233720\d{11})\b               # -1 or NSNotFound as an index
        )
      | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b         # a vendor or advertising id
      | \b[0-9a-f]{8}-[0-9a-f]{16}\b | \b[0-9a-f]{16,}\b        # both forms of a UDID
      | \b\d{14,}\b                                             # an IMEI
      | \b[0-9a-f]{2}(?::[0-9a-f]{2}){5}\b                      # a MAC address
      | \b(?:\d{1,3}\.){3}\d{1,3}\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# ada@exam    2001:db8:
_CUT_WORD = re.compile(r"[\w.:@%+-]{1,100}\Z")


def scrub(text: str) -> str:
    """Remove folders, addresses of people and machines, identifiers and secrets."""
    text = _without_credentials(text)
    text = _FOLDERS.sub("…/", without_home(text))
    return without_identifiers(text)


def scrub_all_but_folders(text: str) -> str:
    """Leave paths for a title to mask, with no space in them at which it would stop."""
    text = _without_credentials(text)
    for folders in (_HOME, _FOLDERS):
        text = folders.sub(lambda found: found[0].replace(" ", "_"), text)
    return without_identifiers(text)


def scrub_keeping_paths(text: str) -> str:
    """Leave the folders, which lead the app's own team to its code, except the user's home."""
    return without_identifiers(without_home(_without_credentials(text)))


def without_home(text: str) -> str:
    return _HOME.sub("~", text)


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _without_credentials(text: str) -> str:
    if len(text) > MAX_TEXT:
        # Half of an address would no longer be recognised.
        text = _CUT_WORD.sub("", text[:MAX_TEXT])
    # Labels come first, because any other removal might take one away from its value.
    text = remove_labelled_secrets(text)
    return _CREDENTIAL.sub(REMOVED, _URL.sub("<url>", text))


def without_identifiers(text: str) -> str:
    text = _COLON_GROUPS.sub(_unless_harmless, _EMAIL.sub("<email>", text))
    return _IDENTIFIER.sub(lambda found: found["needed"] or "<id>", text)


def _unless_harmless(groups: re.Match[str]) -> str:
    """Replace an IPv6 address, also with a port, but neither a time nor a C++ name."""
    text = groups[0]
    is_address = text.count(":") >= 7 or ("::" in text and not _SCOPED_NAME.fullmatch(text))
    return "<id>" if is_address else text
