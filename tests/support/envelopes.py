"""What Sentry's SDKs and Crashpad send, in small examples."""

import json
import uuid
from datetime import UTC, datetime

RELEASE = "com.example.app@1.2.0+42"
#: Enough for the routes, which leave the reading to a worker.
DUMP = b"MDMP\x93\xa7\0\0" + bytes(range(256))
BOUNDARY = "---MultipartBoundary-x---"
FORM = f"multipart/form-data; boundary={BOUNDARY}"


def item(type, payload, **headers):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    header = {"type": type, "length": len(data)} | headers
    header = {name: value for name, value in header.items() if value is not None}
    return json.dumps(header).encode() + b"\n" + data + b"\n"


def envelope(*items, **headers):
    return json.dumps(headers).encode() + b"\n" + b"".join(items)


def event(*, handled=False, **fields):
    frames = [{"function": name, "package": "/data/app/libapp.so"} for name in ("play", "decode")]
    exception = {
        "type": "SIGSEGV",
        "mechanism": {"type": "signalhandler", "handled": handled},
        "stacktrace": {"frames": frames},
    }
    return {
        "event_id": uuid.uuid4().hex,
        "platform": "native",
        "level": "error" if handled else "fatal",
        "release": RELEASE,
        "exception": {"values": [exception]},
    } | fields


def crash(**fields):
    return item("event", event(**fields))


def dump(data=DUMP):
    return item("attachment", data, attachment_type="event.minidump", filename="a.dmp")


def session(status="ok", *, sid=None, release=RELEASE, environment="production", **fields):
    state = {
        "sid": sid or str(uuid.uuid4()),
        "status": status,
        "started": datetime.now(UTC).isoformat(),
        "attrs": {"release": release, "environment": environment},
    }
    return item("session", state | fields)


def form(files, fields=None, boundary=BOUNDARY):
    parts = [(f'name="{name}"', text.encode()) for name, text in (fields or {}).items()]
    parts += [(f'name="{name}"; filename="{name}"', data) for name, data in files.items()]
    body = b""
    for names, data in parts:
        body += f"--{boundary}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode()
        body += data + b"\r\n"
    return body + f"--{boundary}--\r\n".encode()
