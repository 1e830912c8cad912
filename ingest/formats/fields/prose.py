"""Telling a frame from what people write around it."""

import re

# <-- crashes here
REMARK = re.compile(r"\s(?:\u2190|<-{1,9}+|<={1,9}+)\s")
# -[Page show]     Page::draw()     objc_msgSend     CFRelease     closure #1 in     main + 8
CODE = re.compile(
    r"[-+]\[|[$@<]\w|[^\W_]*+_|(?!\d)\w++(?:::|[(<]|\.\w|$| \+ \d)"
    r"|[A-Za-z][a-z\d]*+[A-Z]\w{3}"
    r"|(?:closure|specialized|thunk|partial|protocol|static|merged|invocation|void|bool) "
    r"|\(anonymous|\(Missing"
)


def is_code(text: str) -> bool:
    """Tell the start of a function's name from the start of a sentence."""
    return bool(CODE.match(text))


def without_remark(text: str) -> str:
    """Drop what someone has written beside a frame, behind an arrow."""
    remark = REMARK.search(f" {text}")
    return text[: remark.start()].rstrip() if remark else text
