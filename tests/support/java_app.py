"""An obfuscated Android app: its mapping, and events from it."""

import json
import uuid
from pathlib import Path

MAPPING = Path(__file__).parents[1] / "fixtures" / "symbols" / "mapping.txt"
UUID = "5b46fdc1-9f1c-5f0e-8d5b-0c1d2e3f4a5b"
BUILD_ID = UUID.replace("-", "")
NAME = f"{UUID}.txt"

#: Top first, as (class, method, line).
STACK = [("a.a", "a", 2), ("a.b", "run", 2), ("android.os.Looper", "loop", 223)]
FUNCTIONS = [
    "com.example.Player.play",
    "com.example.MainActivity.onCreate$lambda$0",
    "android.os.Looper.loop",
]


def event(stack=STACK, mapping=UUID, wrapper="The queue stopped"):
    """Return an uncaught exception with its cause, as Sentry's Java SDK writes them."""
    frames = [
        {"module": module, "function": function, "filename": "SourceFile", "lineno": line}
        for module, function, line in reversed(stack)
    ]
    uncaught = {"type": "UncaughtExceptionHandler", "handled": False}
    exceptions = [
        {"module": "a", "type": "c", "value": "No track", "stacktrace": {"frames": frames}},
        {"module": "a", "type": "d", "value": wrapper, "mechanism": uncaught},
    ]
    return json.dumps(
        {
            "event_id": uuid.uuid4().hex,
            "platform": "java",
            "level": "fatal",
            "exception": {"values": exceptions},
            "debug_meta": {"images": [{"type": "proguard", "uuid": mapping}] if mapping else []},
        }
    )
