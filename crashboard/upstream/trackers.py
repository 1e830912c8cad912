"""Issue trackers, and the links that open a report or a search in each."""

import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import parse_qsl, quote, urlencode, urlsplit, urlunsplit

#: Under this many characters, a search stays within GitHub's limit on queries.
MAX_SEARCH_TERM = 200


class Kind(StrEnum):
    GITHUB = "github"
    GITLAB = "gitlab"
    JIRA = "jira"
    GOOGLE = "google"
    #: A page that cannot be prefilled.
    LINK = "link"


class Body(StrEnum):
    """What a tracker's text field takes."""

    MARKDOWN = "markdown"
    #: The tracker shows the text as it is, or puts it in a code block itself.
    PLAIN = "plain"
    #: Jira's wiki markup.
    WIKI = "wiki"
    #: The tracker has no field that a link can fill.
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Tracker:
    kind: Kind
    #: GitHub and GitLab: the repository. Jira and Google: the page for a new issue, with its ids.
    url: str
    #: GitHub: the file name of an issue template or form.
    template: str = ""
    #: GitHub forms: the id of the field for the report, and whether the form fences it as code.
    field: str = ""
    field_is_code: bool = False
    #: GitHub forms: the ids of fields for "os", "device" and "summary".
    extra_fields: tuple[tuple[str, str], ...] = ()
    #: GitHub: link to the list of its templates, and fill in nothing.
    chooser: bool = False
    #: Where to search instead, with `{}` for the term.
    search: str = ""
    checklist: tuple[str, ...] = ()

    @property
    def body(self) -> Body:
        is_form = self.template.endswith((".yml", ".yaml"))
        if self.kind is Kind.LINK or self.chooser or (is_form and not self.field):
            return Body.NONE
        if self.kind is Kind.JIRA:
            return Body.WIKI
        return Body.PLAIN if self.kind is Kind.GOOGLE or self.field_is_code else Body.MARKDOWN

    def new_url(self, title: str, body: str, extras: dict[str, str]) -> str:
        """Return a link to a new report. Labels are never sent: GitHub answers outsiders 404."""
        match self.kind:
            case Kind.GITHUB if self.chooser:
                return f"{self._repository}/issues/new/choose"
            case Kind.GITHUB:
                fields = {"template": self.template, "title": title, self.field or "body": body}
                fields |= {field: extras.get(name, "") for name, field in self.extra_fields}
                return _with_query(f"{self._repository}/issues/new", fields)
            case Kind.GITLAB:
                fields = {"issue[title]": title, "issue[description]": body}
                return _with_query(f"{self._repository}/-/issues/new", fields)
            case Kind.JIRA:
                fields = self._ids("pid", "issuetype") | {"summary": title, "description": body}
                return _with_query(f"{self._jira}/secure/CreateIssueDetails!init.jspa", fields)
            case Kind.GOOGLE:
                fields = self._ids("component", "template")
                fields |= {"title": title, "description": body, "format": "PLAIN"}
                return _with_query(f"{self._origin}/issues/new", fields)
        return self.url

    def search_url(self, term: str) -> str | None:
        """Return a link to the reports, open or closed, that mention `term`."""
        term = " ".join(re.sub(r'["\\]', " ", term[:MAX_SEARCH_TERM]).split())
        if self.search:
            return self.search.replace("{}", quote(term, safe=""))
        match self.kind:
            case Kind.GITHUB:
                return _with_query(f"{self._repository}/issues", {"q": f'is:issue "{term}"'})
            case Kind.GITLAB:
                return _with_query(f"{self._repository}/-/issues", {"search": term, "state": "all"})
            case Kind.JIRA:
                query = f'project = {self._ids("pid").get("pid")} AND text ~ "\\"{term}\\""'
                return _with_query(f"{self._jira}/issues/", {"jql": query})
            case Kind.GOOGLE:
                return _with_query(f"{self._origin}/issues", {"q": f'"{term}"'})
        return None

    def holds(self, address: str) -> bool:
        """Tell whether a report's address is in this tracker. Google's has many owners."""
        if self.kind is Kind.GOOGLE or not self.url:
            return False
        root = self._jira if self.kind is Kind.JIRA else self._repository
        return address.lower().startswith(f"{root.lower()}/")

    def problem(self) -> str | None:
        """Say why `url` does not suit this kind of tracker."""
        path = urlsplit(self._repository).path
        if self.kind is Kind.GITHUB and path.count("/") != 2:
            return "Give the repository's address, such as https://github.com/owner/name."
        if self.kind is Kind.GITLAB and path.count("/") < 2:
            return "Give the project's address, such as https://gitlab.com/group/name."
        if self.kind is Kind.JIRA and len(self._ids("pid", "issuetype")) < 2:
            return (
                "Add the numeric ids of the project and the issue type, as in "
                "https://example.atlassian.net/?pid=10000&issuetype=10004."
            )
        if self.kind is Kind.GOOGLE and not self._ids("component"):
            return (
                "Add the component's id, as in "
                "https://issuetracker.google.com/issues/new?component=190923."
            )
        return None

    @property
    def _origin(self) -> str:
        parts = urlsplit(self.url)
        return urlunsplit((parts.scheme, parts.netloc, "", "", ""))

    @property
    def _repository(self) -> str:
        """The repository's address, also where the address of its issues was given."""
        path = urlsplit(self.url).path.partition("/-/")[0].rstrip("/").removesuffix(".git")
        if self.kind is Kind.GITHUB:
            path = "/".join(path.split("/")[:3])
        return self._origin + path

    @property
    def _jira(self) -> str:
        return self._origin + urlsplit(self.url).path.partition("/secure/")[0].rstrip("/")

    def _ids(self, *names: str) -> dict[str, str]:
        query = parse_qsl(urlsplit(self.url).query)
        return {name: value for name, value in query if name in names and value.isdecimal()}


def _with_query(url: str, fields: dict[str, str]) -> str:
    filled = {name: value for name, value in fields.items() if value}
    return f"{url}?{urlencode(filled, quote_via=quote)}"
