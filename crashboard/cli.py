"""The `crashboard` command, which is Django's `manage.py`."""

import os
import sys
import tempfile
from importlib.metadata import version

import django
import django_stubs_ext
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, ManagementUtility, get_commands, load_command_class

#: These run where there is no installation, and must not create one.
STANDALONE = {"mcp", "symbolicate", "upload"}


class _Utility(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        """Exit with 2 for an unknown command. Django's 1 would pass for a worse release."""
        try:
            return super().fetch_command(subcommand)
        except SystemExit:
            sys.exit(2)


def main() -> None:
    try:
        _run(sys.argv[1:])
    except ImproperlyConfigured as error:
        print(f"crashboard: {error}", file=sys.stderr)
        # From `release`, 1 would mean that the release is worse.
        sys.exit(2 if sys.argv[1:2] == ["release"] else 1)
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    match arguments:
        case [] | ["help" | "--help" | "-h"]:
            print(_overview())
        case ["version" | "--version"]:
            print(version("crashboard"))
        case _:
            _configure(standalone=_is_standalone(*arguments))
            _Utility(["crashboard", *arguments]).execute()


def _is_standalone(command: str, *options: str) -> bool:
    is_remote = any(option.partition("=")[0] == "--url" for option in options)
    return command in STANDALONE or (command == "release" and is_remote)


def _overview() -> str:
    # Loading the commands loads the settings, and asking for help should make no data folder.
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CRASHBOARD_DATA"] = folder
        _configure(standalone=False)
        django.setup()
    lines = [
        f"  {name:14}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app.startswith("crashboard")
    ]
    return "\n".join(
        [
            "Usage: crashboard COMMAND [OPTIONS]\n",
            *lines,
            "\nStart with `crashboard serve`. Each command takes --help.",
            "Django's commands work too: `crashboard help --commands` lists them all.",
        ]
    )


def _configure(*, standalone: bool) -> None:
    if standalone:
        django_stubs_ext.monkeypatch()
        settings.configure(INSTALLED_APPS=["crashboard"], **_standalone_settings())
    else:
        os.environ["DJANGO_SETTINGS_MODULE"] = "crashboard.settings"
        settings.INSTALLED_APPS  # noqa: B018  Loads the settings, so that a bad value stops here.


def _standalone_settings() -> dict[str, object]:
    # Imported here, where `main` reports a malformed limit.
    from crashboard.config import common, limits

    values = vars(common) | vars(limits)
    return {name: value for name, value in values.items() if name.isupper() and name[0] != "_"}
