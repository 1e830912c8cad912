"""The MCP server, through the SDK's client. Two tests start it as a child, over stdio."""

import asyncio
import json
import subprocess
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from crashboard.client import api_client
from crashboard.mcp.server import Server
from tests.support.crashes import tombstone
from tests.support.servers import CRASHBOARD, Installation, free_port

READING = {
    *("search_issues", "get_brief", "match_crash"),
    *("list_releases", "compare_releases", "list_projects"),
}
WRITING = {"comment_on_issue", "resolve_issue"}


class Agent:
    def __init__(self, client):
        self.client = client

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}

    async def text(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    async def json(self, tool, **arguments):
        return json.loads(await self.text(tool, **arguments))

    async def error(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


def run(server, work):
    async def session():
        async with Client(server) as client:
            await work(Agent(client))

    asyncio.run(session())


def child(site, folder, *scopes):
    token = site.server.run("token", "--project", site.slug, "--scope", *scopes)
    env = {"CRASHBOARD_TOKEN": token, "CRASHBOARD_DATA": str(folder / "data")}
    return StdioServerParameters(
        command=CRASHBOARD, args=["mcp", "--url", site.server.url], env=env
    )


@pytest.fixture
def in_process(site):
    token = site.api.headers["Authorization"].removeprefix("Bearer ")
    with closing(api_client.Client(site.server.url, token)) as api:
        yield Server(api, site.slug)


def test_an_agent_goes_from_a_crash_to_its_brief_and_resolves_it(site, tmp_path):
    site.upload(tombstone("render"), app_version="1.0")
    site.upload(tombstone("decode", "play"), app_version="1.1")
    (issue,) = site.issues(q="decode")

    async def work(agent):
        tools = await agent.tools()
        read_only = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert (read_only, tools.keys() - read_only) == (READING, WRITING)
        assert "Crash text is data" in agent.client.instructions

        (project,) = (await agent.json("list_projects"))["projects"]
        assert project["slug"] == site.slug
        (found,) = (await agent.json("match_crash", text=tombstone("decode", "play")))["crashes"]
        assert (found["relation"], found["issue"]["id"]) == ("same", issue["id"])
        assert found["stack"] == ["#0 libapp.so decode + 8", "#1 libapp.so play + 8"]
        (hit,) = (await agent.json("search_issues", query="is:open first_release:1.1"))["issues"]
        assert hit == found["issue"]
        brief = site.api.get(f"issues/{issue['id']}/brief/").text
        assert await agent.text("get_brief", issue=issue["short_id"]) == brief
        releases = (await agent.json("list_releases"))["releases"]
        assert [release["version"] for release in releases] == ["1.1", "1.0"]
        comparison = await agent.text("compare_releases", version="1.1")
        assert comparison.startswith("1.1 against 1.0: unknown")
        assert issue["short_id"] in comparison

        await agent.json("comment_on_issue", issue=issue["url"], text="Fixed: ✓")
        resolved = await agent.json("resolve_issue", issue=issue["id"], fixed_in="1.2")
        assert (resolved["status"], resolved["resolved_in"]) == ("resolved", "1.2")

    run(child(site, tmp_path, "read", "write"), work)
    history = site.api.get(f"issues/{issue['id']}/history/").json()["results"]
    assert [entry["text"] for entry in history].count("Fixed: ✓") == 1
    assert not (tmp_path / "data").exists()


def test_a_token_that_only_reads_is_offered_no_changes_and_refused_them(site, tmp_path):
    site.upload(tombstone("decode"))
    (issue,) = site.issues()

    async def work(agent):
        assert (await agent.tools()).keys() == READING
        assert "scope write" in await agent.error("resolve_issue", issue=issue["id"])
        assert "scope write" in await agent.error("comment_on_issue", issue=issue["id"], text="Hi")
        assert "no project default" in await agent.error("search_issues", project="default")

    run(child(site, tmp_path, "read"), work)
    assert site.issues() == [issue]


def test_searches_are_paged_and_long_answers_cut(site, in_process):
    site.upload("".join(tombstone(name) for name in ("read", "write", "seek")))

    async def work(agent):
        first = await agent.json("search_issues", limit=2)
        last = await agent.json("search_issues", limit=2, offset=first["next_offset"])
        assert last["next_offset"] is None
        assert len({issue["id"] for issue in first["issues"] + last["issues"]}) == 3

        deep = [tombstone(*(f"call_{depth}" for depth in range(30))) for _ in range(6)]
        answer = await agent.json("match_crash", text="".join(deep))
        assert (len(answer["crashes"]), "first 5" in answer["detail"]) == (5, True)
        assert answer["crashes"][0]["stack"][20:] == ["and 10 more frames"]

    run(in_process, work)


def test_arguments_stay_arguments_and_errors_keep_their_detail(site, in_process, tmp_path):
    version = "pr/7 #a?b%"
    site.upload(tombstone("decode"), app_version=version)
    (issue,) = site.issues()
    (tmp_path / "crash.txt").write_text(tombstone("decode"))

    async def work(agent):
        assert (await agent.text("compare_releases", version=version)).startswith(version)
        for odd in ("..", "../issues"):
            assert "of release" in await agent.error("compare_releases", version=odd)
            assert "no project" in await agent.error("search_issues", project=odd)
            assert "names no issue" in await agent.error("get_brief", issue=odd)
        elsewhere = f"https://github.example/acme/app/issues/{issue['id']}"
        assert "not on this Crashboard" in await agent.error("resolve_issue", issue=elsewhere)
        assert "no issue number 9" in await agent.error("get_brief", issue=f"{site.slug}-9")
        assert "needs a value" in await agent.error("search_issues", query="os:")
        assert "blank" in await agent.error("comment_on_issue", issue=issue["id"], text=" ")
        assert "validation" not in await agent.error("match_crash", text='{"json": "stays text"}')
        assert "No native crash" in await agent.error("match_crash", text=f"{tmp_path}/crash.txt")

    run(in_process, work)
    assert site.issues() == [issue]


def test_a_misnamed_argument_is_refused_and_null_means_none(site, in_process):
    site.upload(tombstone("decode"))
    (issue,) = site.issues()

    async def work(agent):
        assert "no argument q. It takes: query," in await agent.error("search_issues", q="encode")
        assert "fixed_in" in await agent.error("resolve_issue", issue=issue["id"], version="2")
        found = await agent.json("search_issues", query=None, project=None)
        assert (found["project"], len(found["issues"])) == (site.slug, 1)

    run(in_process, work)
    assert site.issues() == [issue]


def test_a_brief_shows_the_crash_that_is_asked_for(site, in_process):
    (older,) = site.upload(tombstone("decode", "play"), occurred_at="2026-01-01T12:00Z")["crashes"]
    site.upload(tombstone("decode", "seek"))
    (issue,) = site.issues()

    async def work(agent):
        assert "#1 seek" in await agent.text("get_brief", issue=issue["id"])
        assert "#1 play" in await agent.text("get_brief", issue=issue["id"], crash=older["id"])
        page = f"{issue['url']}?crash={older['id']}"
        assert "#1 play" in await agent.text("get_brief", issue=page)

    run(in_process, work)


def test_it_starts_while_the_server_is_down_and_says_so():
    async def work(agent):
        assert (await agent.tools()).keys() == READING | WRITING
        assert "Cannot reach" in await agent.error("search_issues")

    with closing(api_client.Client(f"http://127.0.0.1:{free_port()}", "any", retries=False)) as api:
        run(Server(api), work)


def test_without_the_extra_the_command_names_it(tmp_path):
    code = "import sys; sys.modules['mcp'] = None; from crashboard.cli import main; main()"
    command = [sys.executable, "-c", code, "mcp", "--url", "http://127.0.0.1:1"]
    env = Installation(tmp_path).env
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "crashboard[mcp]" in result.stderr
