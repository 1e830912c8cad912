"""The `stack` script of Android and Chromium prints frames as a table."""

import re

from ingest.crash import Frame
from ingest.formats.android.frame_parts import parse_symbol_into, set_source
from ingest.formats.fields.frames import hex_id, mapped_frame

# 0004793e  pthread_mutex_lock+2   bionic/pthread_mutex.cpp:515     v------>  Locker   locker.h:27
TABLE_ROW = re.compile(r"(?:(?P<pc>[0-9a-f]{8,16}+)|v-++>)\s++(?P<symbol>.*\S)\s++(?P<place>\S++)$")


def parse_frame(text: str) -> Frame | None:
    row = TABLE_ROW.match(text)
    if not row:
        return None
    pc = int(row["pc"], 16) if row["pc"] else None
    symbol, _, build_id = row["symbol"].partition(") (BuildId: ")
    frame = Frame(address=pc, is_inlined=pc is None)
    if not set_source(frame, row["place"]):
        frame = mapped_frame(row["place"], pc)
    frame.build_id = hex_id(build_id)
    return parse_symbol_into(frame, symbol)
