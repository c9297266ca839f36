"""Finds the call that answers a read task, or else one that gives part of its listing."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass

from attempts import attempts, likeliest, ranked
from listings import compact, held, is_walk, placed_rows, read, true_count
from mcp_stdio import Json, McpError, Server
from narrowing import narrowed

RESULT_BYTES = 12_000
PAGES = 30
SECONDS_PER_TOOL = 10
LIKELY_TOOLS = 3


@dataclass
class Call:
    tool: str
    arguments: Json


def pages(server: Server, call: Call, listing: bool) -> Iterator[str]:
    """What a model reads of a call and of each continuation, while the results are acceptable."""
    arguments = call.arguments
    for _ in range(PAGES):
        result = server.call(call.tool, arguments)
        envelope = result.get("structuredContent") or {}
        text = compact(envelope)
        if result.get("isError") or len(text.encode()) > RESULT_BYTES:
            return
        if listing and not any(placed_rows(envelope.get("data"))):
            return
        yield text
        if not envelope.get("next_cursor"):
            return
        arguments = {"cursor": envelope["next_cursor"]}


def answer(server: Server, call: Call, task: Json) -> tuple[bool, str]:
    """Whether a call answers the task, and what was read. A paging task may walk from the first page."""
    walking, listing = is_walk(task, call.arguments), task["kind"] != "detail"
    seen = ""
    if task["kind"] == "search" and not call.arguments:
        return False, seen
    for number, text in enumerate(pages(server, call, listing)):
        seen += text
        found = held(task["expect"], seen)
        if not walking and held(task["reject"], seen):
            break
        if walking and number == 0 and found:
            break  # the first page cannot also be a later one
        if found == len(task["expect"]):
            return True, seen
        if not walking and not found and listing:
            break
    return False, seen


def searches_for_an_example(tool: Json, task: Json, call: Call) -> bool:
    """Whether the stand-in filled a free argument with an example that the task does not name."""
    params = tool["inputSchema"].get("properties", {})
    return any(
        "enum" not in params[name]
        and value in params[name].get("examples", [])
        and not held([str(value)], [task["ask"], *task["inputs"]])
        for name, value in call.arguments.items()
    )


def resembles(task: Json, call: Call, seen: str) -> bool:
    """Whether a call that failed a task was still a call for its listing."""
    walking = is_walk(task, call.arguments)
    inputs = task["inputs"][:-1] if walking else task["inputs"]
    if task["kind"] == "detail" or held(inputs, [*call.arguments.values()]) < len(
        inputs
    ):
        return False
    if walking:  # what such a task rejects begins with a row of the first page
        return len(call.arguments) == len(inputs) and bool(
            held(task["reject"][:1], seen)
        )
    share = held(task["expect"], seen) / len(task["expect"])
    needed = 1 / 3 if task["reject"] else 2 / 3
    return share >= needed and not held(task["reject"], seen)


def passes(server: Server, call: Call, task: Json) -> bool:
    try:
        return answer(server, call, task)[0]
    except McpError:
        return False


def first_call_passes(server: Server, tools: list[Json], task: Json) -> bool:
    """Whether the best-ranked tool answers with the likeliest arguments."""
    best = ranked(tools, task)[:1]
    calls = [(tool["name"], likeliest(tool, task)) for tool in best]
    return any(a is not None and passes(server, Call(n, a), task) for n, a in calls)


def by_where(
    server: Server, tools: list[Json], task: Json
) -> Iterator[tuple[int, Call]]:
    """Calls of the likeliest tools that keep the rows which have the task's last input."""
    if task["kind"] == "paginate" or not task["inputs"]:
        return
    others = task | {"inputs": task["inputs"][:-1]}
    for rank, tool in enumerate(ranked(tools, task)[:LIKELY_TOOLS], 1):
        if (arguments := likeliest(tool, others)) is not None:
            for each in narrowed(server, tool["name"], arguments, task["inputs"][-1]):
                yield rank, Call(tool["name"], each)


def success(call: Call, rank: int, seen: str, began: float) -> Json:
    return {
        "passed": True,
        "tool": call.tool,
        "arguments": call.arguments,
        "rank": rank,
        "bytes": len(seen.encode()),
        "ms": round((time.monotonic() - began) * 1000),
    }


def solve(server: Server, tools: list[Json], task: Json) -> tuple[Json, Call | None]:
    """How the task was passed, if it was, and the call whose answer is to be judged.

    A listing that ends early fails its task, and must not escape judgement by that.
    """
    near: list[Call] = []
    for rank, tool in enumerate(ranked(tools, task), 1):
        deadline = time.monotonic() + SECONDS_PER_TOOL
        for arguments in attempts(tool, task):
            if (began := time.monotonic()) > deadline:
                break
            call = Call(tool["name"], arguments)
            try:
                passed, seen = answer(server, call, task)
            except McpError:
                continue
            if passed:
                return success(call, rank, seen, began), call
            if (
                rank <= LIKELY_TOOLS
                and not searches_for_an_example(tool, task, call)
                and resembles(task, call, seen)
            ):
                near.append(call)
    for rank, call in by_where(server, tools, task):
        began = time.monotonic()
        if passes(server, call, task):
            return success(call, rank, answer(server, call, task)[1], began), call
    return {}, fullest(server, task, near)


def fullest(server: Server, task: Json, calls: list[Call]) -> Call | None:
    """The call with most rows, of those that have no more than the listing may have."""
    best, most = None, 0
    for call in calls:
        walking = is_walk(task, call.arguments)
        rows = len(read(server, call.tool, call.arguments).tables(task["expect"])[0])
        if most < rows <= max(true_count(one, walking) for one in task["listings"]):
            best, most = call, rows
    return best
