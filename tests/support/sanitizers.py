"""Real reports: a program with bugs, built with each of clang's sanitizers and run."""

import platform
import shutil
import subprocess
from functools import cache

from tests.support import needs

SOURCE = needs.ROOT / "tests" / "fixtures" / "sanitized.c"
FLAGS = {
    "asan": ["-fsanitize=address"],
    "hwasan": ["-fsanitize=hwaddress"],
    "tsan": ["-fsanitize=thread"],
    "ubsan": ["-fsanitize=undefined"],
    "msan": ["-fsanitize=memory", "-fsanitize-memory-track-origins"],
}
if platform.machine() == "x86_64":  # Its pointers have no spare byte for a tag.
    FLAGS["hwasan"].append("-fsanitize-hwaddress-experimental-aliasing")
#: Random tags now and then match by chance, and looking for leaks takes ptrace.
STEADY = {"hwasan": "random_tags=0", "asan": "detect_leaks=0", "tsan": "atexit_sleep_ms=0"}


def line_of(comment):
    """Return the number of the line in the source that has this comment."""
    lines = SOURCE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


class Programs:
    def __init__(self, folder):
        self.folder = folder

    def build(self, tool):
        path = self.folder / tool
        if not path.exists():
            command = [needs.program("clang-16"), "-g", *FLAGS[tool], SOURCE, "-o", path]
            built = subprocess.run(command, capture_output=True, text=True, check=False)
            if "libclang_rt" in built.stderr:
                needs.unavailable("needs libclang-rt-16-dev")
            assert built.returncode == 0, built.stderr
        return path

    def report(self, tool, *arguments, options=""):
        """Run the program, and return what the sanitizer printed."""
        symbolizer = f"external_symbolizer_path={needs.program('llvm-symbolizer-16')}"
        all_options = " ".join([symbolizer, STEADY.get(tool, ""), options])
        result = subprocess.run(
            [*_without_aslr(), self.build(tool), *arguments],
            env={f"{tool.upper()}_OPTIONS": all_options},
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        if "SUMMARY: " not in result.stderr:
            needs.unavailable(f"{tool} cannot run here: {result.stderr[:300]}")
        return result.stderr


@cache
def _without_aslr():
    """Where addresses are very random, these sanitizers often fail to lay out their memory."""
    command = [shutil.which("setarch"), platform.machine(), "--addr-no-randomize"]
    is_allowed = command[0] and subprocess.run([*command, "true"], check=False).returncode == 0
    return command if is_allowed else []
