from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from crashboard.accounts.models import Token


def test_it_prints_the_token_and_nothing_else(project):
    output = StringIO()
    call_command("token", "--scope", "read", "--scope", "write", "--project", "app", stdout=output)
    token = Token.objects.get(digest=Token.hash_of(output.getvalue().removesuffix("\n")))
    assert (token.scopes, token.project) == (["read", "write"], project)


def test_an_unknown_project_is_named(project):
    with pytest.raises(CommandError, match=r"no project 'ap'.*app"):
        call_command("token", "--scope", "read", "--project", "ap")
