"""Saying why a request to a Crashboard server failed."""

from typing import Any

import httpx
from django.core.management import CommandError

from symbols.base.text import escaped

#: These say something about the one file. Any other refusal would meet every file.
FILE_REFUSALS = {httpx.codes.REQUEST_ENTITY_TOO_LARGE, httpx.codes.UNPROCESSABLE_ENTITY}
#: How every release begins its answer for a route that it lacks.
NO_ROUTE = "There is no such route"
NOT_A_CRASHBOARD = "Is --url the address of a Crashboard, as in its CRASHBOARD_URL?"


class ApiError(CommandError):
    """Its message is safe to print, whatever the server sent."""

    def __init__(self, message: str, retry_after: int | None = None) -> None:
        super().__init__(escaped(message))
        #: In seconds. None if trying again would not help.
        self.retry_after = retry_after


def check_response(response: httpx.Response, api_url: httpx.URL) -> None:
    """Raise unless the answer is the API's, and is a success or about the one file."""
    answered = f"{response.url.host} answered {response.status_code}"
    route = response.url.path.removeprefix(api_url.path)
    if response.next_request:
        target = str(response.next_request.url.copy_with(query=None))
        raise ApiError(
            f"{answered}, a redirect to {target.removesuffix(f'/api/v1/{route}')}. "
            "The token is not sent on, so give the Crashboard's final address as --url."
        )
    fields = _fields(response)
    if response.is_success and (fields is not None or _is_markdown(response)):
        return
    pause = response.headers.get("Retry-After", "")
    retry_after = int(pause) if pause.isdecimal() else None
    if not fields or "detail" not in fields:
        doubt = "" if response.is_server_error else f" {NOT_A_CRASHBOARD}"
        raise ApiError(
            f"{answered}: {response.reason_phrase}, but not as the API does.{doubt}", retry_after
        )
    if str(fields["detail"]).startswith(NO_ROUTE):
        raise ApiError(
            f"{answered}: it has no route {route}. Either that Crashboard is older than this "
            "command and needs an upgrade, or --url has more than its address."
        )
    if response.status_code not in FILE_REFUSALS:
        raise ApiError(f"{answered}: {fields['detail']}", retry_after)


def expect(answer: Any, field: str) -> Any:
    """Return a field that any Crashboard's answer has."""
    if field not in answer:
        raise ApiError(f"The answer has no field `{field}`. {NOT_A_CRASHBOARD}")
    return answer[field]


def _fields(response: httpx.Response) -> dict[str, Any] | None:
    try:
        fields = response.json()
    except ValueError:
        return None
    return fields if isinstance(fields, dict) else None


def _is_markdown(response: httpx.Response) -> bool:
    content_type: str = response.headers.get("Content-Type", "")
    return content_type.startswith("text/markdown")
