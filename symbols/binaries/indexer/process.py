"""Running the parsers in a child process, where a crash or a hang costs only one file."""

import errno
import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from symbols.base.units import MB
from symbols.binaries.archives import Found, Skipped
from symbols.binaries.contents import Identity, RefusalError
from symbols.binaries.file_table import FileRecord
from symbols.binaries.index import UNSCANNED_VERSION, Capabilities, Index
from symbols.binaries.limits import BuildLimits
from symbols.binaries.source_bundles import UnpackedBundle

logger = logging.getLogger(__name__)

PACKAGE_ROOT = Path(__file__).parents[3]
#: How Rust and C++ report a failed allocation before they abort.
OUT_OF_MEMORY = ("memory allocation of", "bad_alloc")
#: Scanning this much machine code takes some seconds.
HUGE_CODE_BYTES = 32 * MB


class IndexerError(Exception):
    """The child could not start or was told to stop, which says nothing about the file."""


class Indexer:
    """Starts its child when first asked, and another after one has died.

    Every method raises RefusalError for a file that cannot be used.
    """

    def __init__(self, limits: BuildLimits) -> None:
        self.limits = limits
        self._child: subprocess.Popen[str] | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()
        self._log.close()

    def unpack(self, path: Path, name: str, folder: Path) -> tuple[list[Found], list[Skipped]]:
        """List the builds in a file and all else that it holds. Copies go to `folder`."""
        answer = self._ask("unpack", path, name, folder)
        found = [Found(name, Path(path)) for name, path in answer["found"]]
        return found, [Skipped(*skipped) for skipped in answer["skipped"]]

    def unpack_sources(self, bundle: Path, folder: Path) -> UnpackedBundle:
        answer = self._ask("unpack_sources", bundle, folder)
        files = [Found(name, Path(path)) for name, path in answer["files"]]
        skipped = [Skipped(*entry) for entry in answer["skipped"]]
        return UnpackedBundle(answer["build_id"], files, skipped)

    def identify(self, path: Path, name: str = "") -> Identity:
        """Here and in `index`, only a mapping needs its `name`, which holds its id."""
        return Identity(**self._ask("identify", path, name))

    def index(
        self, path: Path, target: Path, name: str = "", *, skip_huge_scan: bool = False
    ) -> tuple[Identity, Capabilities]:
        """With `skip_huge_scan`, a huge library's code is left unscanned."""
        unwind = Path(f"{target}.unwind")
        self._write_unwind_table(path, unwind)
        answer = self._ask("index", path, name, unwind, target)
        unwind.unlink()
        written = Index(target)
        is_skipped = skip_huge_scan and written.code_bytes > HUGE_CODE_BYTES
        if written.version == UNSCANNED_VERSION and not is_skipped:
            self._scan(path, target, name)
        return Identity(**answer["identity"]), Capabilities(**answer["capabilities"])

    def source_files(self, path: Path) -> dict[FileRecord, list[str]]:
        """Return the files that a build's frames can be in, with their MD5 sums if it has any."""
        with tempfile.TemporaryDirectory(prefix="crashboard-") as folder:
            answer = self._ask("source_files", path, Path(folder, "copy"))
        return {FileRecord(*file): checksums for file, checksums in answer["files"]}

    def has_unwind_data(self, path: Path, folder: Path) -> bool:
        self._write_unwind_table(path, folder / "unwind")
        return (folder / "unwind").stat().st_size > 0

    def _write_unwind_table(self, path: Path, target: Path) -> None:
        try:
            self._ask("unwind", path, target)
        except RefusalError:  # Asked apart, so that not even a crash on it loses the names.
            target.write_bytes(b"")

    def _scan(self, path: Path, target: Path, name: str) -> None:
        try:
            self._ask("scan", path, target)
        except RefusalError as error:  # A request of its own, so a failed scan keeps the names.
            logger.warning("The code of %r cannot be scanned for hints and twins: %s", name, error)

    def _ask(self, *request: str | Path) -> dict[str, Any]:
        child = self._running()
        assert child.stdin and child.stdout  # noqa: PT018
        print(json.dumps([str(part) for part in request]), file=child.stdin, flush=True)
        line = child.stdout.readline()
        if not line.endswith("\n"):
            raise self._exit_error(child)
        answer: dict[str, Any] = json.loads(line)
        if "refusal" in answer:
            raise RefusalError(answer["refusal"])
        if answer.get("errno") == errno.ENOMEM:
            self._stop()
            raise self._out_of_memory()
        if "errno" in answer:
            raise OSError(answer["errno"], os.strerror(answer["errno"]))
        return answer

    def _running(self) -> subprocess.Popen[str]:
        if self._child and self._child.poll() is None:
            return self._child
        self._stop()
        self._log.seek(0)
        self._log.truncate()
        # The child imports this very package, from wherever the parent found it.
        search_path = filter(None, [os.environ.get("PYTHONPATH"), str(PACKAGE_ROOT)])
        child = self._child = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "symbols.binaries.indexer.child",
                json.dumps(asdict(self.limits)),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        if not (child.stdout and child.stdout.readline()):
            child.wait()
            raise IndexerError(f"The indexer did not start: {self._stderr_tail()}")
        return child

    def _exit_error(self, child: subprocess.Popen[str]) -> Exception:
        status = child.wait()
        if status in (-signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP):
            return IndexerError("The indexer was stopped.")
        if status == -signal.SIGALRM:
            limit = self.limits.describe("index_seconds")
            return RefusalError(f"Reading it took more seconds than {limit}.")
        if any(sign in self._stderr_tail() for sign in OUT_OF_MEMORY):
            return self._out_of_memory()
        if status == -signal.SIGKILL:
            return RefusalError("The parser was killed, most likely for want of free memory.")
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return RefusalError(f"The parser crashed on it ({cause}), so it is probably damaged.")

    def _out_of_memory(self) -> RefusalError:
        limit = self.limits.describe("index_memory_bytes")
        return RefusalError(f"Reading it needs more bytes of memory than {limit}.")

    def _stderr_tail(self) -> str:
        self._log.seek(0)
        return self._log.read()[-1000:].decode(errors="replace").strip()

    def _stop(self) -> None:
        if self._child:
            with suppress(BrokenPipeError), self._child as child:
                child.kill()
        self._child = None
