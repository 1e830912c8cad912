"""Chromium's own Crashpad handler, which dumps a crashing program and uploads the dump."""

import signal
import socket
import struct
import subprocess
import uuid

from tests.support import needs
from tests.support.servers import eventually

HANDLER = "/usr/lib/chromium/chrome_crashpad_handler"
SOURCE = needs.ROOT / "tests/fixtures/crashpad/app.c"
STACK = ["mix_sample", "play_track", "main"]
UPLOADS_ENABLED = 1


def compile_app(folder):
    app = folder / "app"
    flags = ["-g", "-O1", "-fomit-frame-pointer", "-Wl,--build-id"]
    subprocess.run([needs.program("clang-16", "cc"), *flags, SOURCE, "-o", app], check=True)
    return app


def crash_and_upload(app, database, url, annotations):
    """Return the bytes that the handler noted about the report, which end in the server's id."""
    database.mkdir()
    settings = struct.pack("<4sIIIq16s", b"sdPC", 1, UPLOADS_ENABLED, 0, 0, uuid.uuid4().bytes)
    (database / "settings.dat").write_bytes(settings)
    client, server = socket.socketpair(type=socket.SOCK_SEQPACKET)
    server.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
    command = [
        needs.program(HANDLER),
        *(f"--database={database}", f"--url={url}", "--no-rate-limit", "--no-periodic-tasks"),
        f"--initial-client-fd={server.fileno()}",
        *(f"--annotation={name}={value}" for name, value in annotations.items()),
    ]
    # The handler ends once its last client has closed the socket.
    with server, subprocess.Popen(command, env={}, pass_fds=[server.fileno()]) as handler, client:
        server.close()
        crashed = subprocess.run([app, str(handler.pid)], env={}, stdin=client, timeout=90)
        assert crashed.returncode == signal.SIGSEGV
        eventually(lambda: list(database.glob("completed/*.meta")), seconds=30)
    return next(database.glob("completed/*.meta")).read_bytes()
