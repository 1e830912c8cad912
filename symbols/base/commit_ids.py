"""Git's commit ids, whole or abbreviated."""

import re

#: What `git rev-parse --short` prints at least, and the length of a SHA-256.
MIN_LENGTH, MAX_LENGTH = 7, 64
# 9fceb02     9fceb02d0ae598e95dc970b74767f19372d61af8
_COMMIT = re.compile(rf"[0-9a-f]{{{MIN_LENGTH},{MAX_LENGTH}}}")


class CommitError(ValueError):
    pass


def clean_commit(text: str) -> str:
    """Return a commit's id in lower case, or "" if none is given."""
    commit = text.strip().lower()
    if not commit:
        return ""
    if not _COMMIT.fullmatch(commit):
        raise CommitError(
            f"The commit must be {MIN_LENGTH} to {MAX_LENGTH} hex digits, as `git rev-parse HEAD` "
            f"prints it, not {text[: MAX_LENGTH + 10]!r}. A branch or a tag may move."
        )
    if not commit.strip("0"):
        raise CommitError("The commit is all zeros, which is how Git says that there is none.")
    return commit


def is_listed(commit: str, commits: list[str]) -> bool:
    """Tell whether a commit is among these, in at least as many digits."""
    return any(listed.startswith(commit) for listed in commits)
