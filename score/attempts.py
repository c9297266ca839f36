"""The calls that an agent might make for a read task, likeliest first. No model is involved."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator

from mcp_stdio import Json

RESERVED = {"cursor", "fields", "dry_run", "request_id"}
BUILT_IN = {"start_page", "where", "sort", "count_by", "limit"}
CALLS_PER_TOOL = 40
VERBS = {
    "search": "search find",
    "detail": "get read show",
}


def without_built_ins(tool: Json, own: Collection[str]) -> Json:
    """The tool without the arguments that wma adds to listings, but for its `own` of those names."""
    schema = tool["inputSchema"]
    properties = {
        name: param
        for name, param in schema.get("properties", {}).items()
        if name not in BUILT_IN or name in own
    }
    return tool | {"inputSchema": schema | {"properties": properties}}


def words(text: str) -> set[str]:
    return {word.rstrip("s") for word in re.findall(r"[a-z]{3,}", text.lower())}


def ranked(tools: list[Json], task: Json) -> list[Json]:
    """Tools by how well their name and description match the task."""
    wanted = words(task["ask"] + " " + VERBS.get(task["kind"], "list search"))

    def match(tool: Json) -> int:
        return 3 * len(wanted & words(tool["name"])) + len(
            wanted & words(tool.get("description", ""))
        )

    return sorted(tools, key=match, reverse=True)


def readings(task: Json) -> list[list[str]]:
    """Ways to cut a task's inputs into arguments, since tools may draw the lines elsewhere."""
    inputs = task["inputs"]
    ways = [inputs, inputs[1:], inputs[:-1]]
    ways += [[part for value in inputs for part in value.split(mark)] for mark in "/:"]
    ways += [[mark.join(inputs[:2]), *inputs[2:]] for mark in "/=:"]
    unique = dict.fromkeys(tuple(way) for way in ways if len(way) <= 4)
    return [list(way) for way in unique]


def shape(value: object) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", str(value)))


def typed(value: str, schema: Json) -> object | None:
    """`value` as the parameter takes it, or None if it cannot."""
    if "enum" in schema:
        return next(
            (c for c in schema["enum"] if str(c).lower() == value.lower()), None
        )
    if schema.get("type") == "array":
        items = [typed(part, schema.get("items", {})) for part in value.split("/")]
        return None if None in items else items
    if schema.get("type") in ("integer", "number"):
        return int(value) if value.isdigit() else None
    return None if schema.get("type") in ("boolean", "object") else value


def named_in(ask: str, choices: list[object]) -> object | None:
    """The first choice that the task names as a whole word."""
    found = (
        c
        for c in choices
        if re.search(rf"(?<!\w){re.escape(str(c))}(?!\w)", ask, re.IGNORECASE)
    )
    return next((choice for choice in found if str(choice)), None)


def candidates(tool: Json, task: Json) -> Iterator[tuple[int, Json]]:
    schema, ask = tool["inputSchema"], task["ask"]
    params = {
        name: p
        for name, p in schema.get("properties", {}).items()
        if name not in RESERVED
    }
    required = [name for name in schema.get("required", []) if name in params]
    base: Json = {}
    for name in required:
        if choices := params[name].get("examples") or params[name].get("enum"):
            base[name] = named_in(ask, choices) or choices[0]
    chosen: Json = {}
    for name, param in params.items():
        if (
            choice := named_in(ask, param.get("items", param).get("enum", []))
        ) is not None:
            chosen[name] = [choice] if param.get("type") == "array" else choice

    def fit(name: str, value: str) -> int:
        param = params[name]
        alike = any(
            shape(example) == shape(value) for example in param.get("examples", [])
        )
        return (
            1
            + 2 * alike
            + 2 * (name in required)
            + 3 * ("enum" in param)
            + len(words(name) & words(ask))
        )

    for values in readings(task):
        for names in itertools.permutations(params, len(values)):
            given = {
                name: typed(value, params[name]) for name, value in zip(names, values)
            }
            if None in given.values():
                continue
            likelihood = (
                sum(map(fit, names, values)) if values else 100
            )  # one cheap call
            yield likelihood, base | chosen | given
            yield likelihood - 1, base | given


def attempts(tool: Json, task: Json) -> list[Json]:
    ordered = sorted(candidates(tool, task), key=lambda pair: -pair[0])
    unique = {repr(sorted(arguments.items())): arguments for _, arguments in ordered}
    return list(unique.values())[:CALLS_PER_TOOL]


def likeliest(tool: Json, task: Json) -> Json | None:
    """The one call that an agent would make first: with the task's inputs, if any call takes them."""
    calls = attempts(tool, task)
    wanted = {value.lower() for value in task["inputs"]}
    taking = (c for c in calls if wanted & {str(v).lower() for v in c.values()})
    return next(taking, next(iter(calls), None))
