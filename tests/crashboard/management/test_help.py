import re
import tomllib

import pytest

from tests.support import needs
from tests.support.servers import Installation


@pytest.fixture
def shell(tmp_path):
    return Installation(tmp_path, CRASHBOARD_DATA=str(tmp_path / "data"))


@pytest.mark.parametrize("arguments", [[], ["--help"]])
def test_help_describes_each_own_command_and_makes_no_installation(shell, arguments):
    overview = shell.run(*arguments)
    described = re.findall(r"^  (\w+) +\w.*\.$", overview, re.MULTILINE)
    files = needs.ROOT.glob("crashboard/**/management/commands/[a-z]*.py")
    assert described == sorted(file.stem for file in files)
    assert "flush" not in overview
    assert not (shell.data / "data").exists()


def test_djangos_commands_are_where_help_says_and_work(shell):
    arguments = re.search(r"`crashboard (help .*?)`", shell.run("--help"))[1].split()
    assert {"createsuperuser", "flush"} <= set(shell.run(*arguments).split())
    assert "no issues" in shell.run("check")


def test_a_commands_help_has_only_its_own_options(shell):
    assert set(re.findall(r"--\w+", shell.run("symbolicate", "--help"))) == {
        "--help",
        "--json",
        "--project",
        "--symbols",
        "--url",
    }


def test_a_mistyped_command_does_not_pass_for_a_worse_release(shell):
    result = shell.attempt("relase", "2.1")
    assert result.returncode == 2
    assert "Did you mean release?" in result.stderr


def test_the_version_is_crashboards(shell):
    project = tomllib.loads((needs.ROOT / "pyproject.toml").read_text())["project"]
    assert shell.run("--version") == project["version"]
