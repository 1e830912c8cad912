"""sentry-cli and debuginfod on several machines that share only PostgreSQL, Redis and S3."""

import random

import pytest

from tests.production.setups import SECRET_KEY, ScaledOut
from tests.support import crashy
from tests.support.chunk_uploads import CHUNKS, sha1
from tests.support.sentry_cli import NEW, SentryCli
from tests.support.servers import Installation, eventually, free_port, is_listening


@pytest.mark.slow
def test_chunks_may_reach_any_machine(outside_parts, s3, tmp_path):
    # Bytes after an ELF file's end do no harm, and these make it too large to be sent from memory.
    library = tmp_path / "libcrashy.so"
    library.write_bytes(crashy.UNSTRIPPED.read_bytes() + random.Random(1).randbytes(3_000_000))
    chunk_bytes = 1_000_000
    settings = outside_parts | {"CRASHBOARD_MAX_CHUNK_BYTES": str(chunk_bytes)}
    other = Installation(tmp_path / "other-web", CRASHBOARD_SECRET_KEY=SECRET_KEY, **settings)
    other_web = other.process("web", "--port", port := free_port())
    with ScaledOut(tmp_path, **settings) as setup:
        first = library.read_bytes()[:chunk_bytes]
        setup.api.post(setup.url + CHUNKS, files={"file": (sha1(first), first)}).raise_for_status()
        token = setup.run("token", "--scope", "symbols")
        try:
            other_web.start()
            eventually(lambda: is_listening(port))
            cli = SentryCli(NEW, f"http://127.0.0.1:{port}", token, tmp_path)
            assert "(libcrashy.so; arm64)" in cli.upload("--wait", library)
        finally:
            other_web.stop()

        assert sum(name.startswith("chunks/") for name in s3.files(setup.env)) == 4
        download = setup.api.get(f"{setup.url}/buildid/{crashy.BUILD_ID}/debuginfo")
        assert download.content == library.read_bytes()
        setup.python(
            "from crashboard.sentry.cli import chunks, models; "
            "chunks.delete(models.Chunk.objects.all())"
        )
        folders = {name.split("/")[0] for name in s3.files(setup.env)}
        assert folders == {"files", "indexes"}
        assert not list(tmp_path.glob("*/builds"))
