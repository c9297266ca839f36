"""The one call that a careful agent would make for each step of a write. No model is involved."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from attempts import RESERVED
from mcp_stdio import Json, McpError, Server, text_of

NEW_ID = "$id"  # as an input: the id that the step before returned
FILLER = {"a", "an", "and", "as", "in", "it", "of", "on", "or", "the", "to"}
CREATING = {"create", "add", "new", "declare", "open", "report", "submit", "put"}
EDITING = {"edit", "update", "change", "rename", "set", "save", "put"}
DESTROYING = {"delete", "remove", "purge", "clear", "wipe", "unpublish", "reset"}
PLAIN_BUTTON = {"save", "submit", "add", "create", "update"}
NAMING = {"id", "uuid", "name"}


def words(text: object) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(text)).lower()
    return [re.sub(r"(?<=..)s$", "", word) for word in re.findall(r"[^\W_]+", spaced)]


def as_taken(value: object, schema: Json) -> object | None:
    """`value` as the parameter takes it, or None if it cannot."""
    kind = schema.get("type", "string")
    if "enum" in schema:
        return next((c for c in schema["enum"] if words(c) == words(value)), None)
    if kind == "array":
        parts = value if isinstance(value, list) else str(value).split("/")
        items = [as_taken(part, schema.get("items", {})) for part in parts]
        return None if None in items else items
    if isinstance(value, bool):
        return {"boolean": value, "string": str(value).lower()}.get(kind)
    if kind in ("integer", "number"):
        if value == NEW_ID:
            return value
        return int(str(value)) if str(value).isdigit() else None
    if kind in ("boolean", "object"):
        return None
    return ", ".join(value) if isinstance(value, list) else str(value)


def likeness(meaning: str, name: str, schema: Json, nouns: set[str]) -> int:
    """How surely a parameter stands for `meaning`; 0 if nothing says that it does."""
    wanted, named = set(words(meaning)), set(words(name))
    if wanted == named:
        return 40
    if wanted <= named:
        return 30 if named - wanted <= NAMING | nouns else 20
    return 10 if wanted <= set(words(schema.get("description", ""))) else 0


def placings(
    key: str, value: object, params: Json, nouns: set[str]
) -> Iterator[tuple[int, str, object]]:
    """Each parameter that could take an input: how well, its name, and the argument."""
    for order, meaning in enumerate(key.rstrip("?").split("|")):
        whole, _, part = meaning.partition(".")
        if part and params.get(whole, {}).get("type") == "object":
            yield 30, whole, {part: value}
        for name, schema in params.items():
            if (taken := as_taken(value, schema)) is None:
                continue
            offered = taken in [*schema.get("enum", []), *schema.get("examples", [])]
            fit = likeness(meaning, name, schema, nouns)
            # A number or a yes is offered by too many parameters to tell which is meant.
            if offered and (fit or isinstance(value, str)):
                fit += 15
            if fit:
                yield fit - order, name, taken


def placed(inputs: Json, params: Json, nouns: set[str]) -> dict[str, tuple[str, Any]]:
    """A parameter and an argument for each input that has one, surest pairs first."""
    options = [
        (fit, key, name, argument)
        for key, value in inputs.items()
        for fit, name, argument in placings(key, value, params, nouns)
    ]
    found: dict[str, tuple[str, Any]] = {}
    for _, key, name, argument in sorted(options, key=lambda option: -option[0]):
        if key not in found and all(name != used for used, _ in found.values()):
            found[key] = name, argument
    return found


def button(ask: str, choices: list[object], required: bool) -> object | None:
    """The choice that says most of what is asked, and nothing that is not."""
    asked = set(words(ask)) - FILLER
    fitting = [c for c in choices if set(words(c)) <= asked | PLAIN_BUTTON | FILLER]
    if not required:  # the default is better than a button that the ask does not name
        fitting = [c for c in fitting if asked & set(words(c))]
    return max(fitting, key=lambda c: len(asked & set(words(c))), default=None)


def arguments_for(tool: Json, step: Json) -> Json | None:
    """The step's call, or None if an input has no parameter or a required one no value."""
    schema = tool["inputSchema"]
    params = {
        n: p for n, p in schema.get("properties", {}).items() if n not in RESERVED
    }
    required = [name for name in schema.get("required", []) if name in params]
    nouns = set(words(step["ask"]))
    found = placed(step["inputs"], params, nouns)
    if any(key not in found and not key.endswith("?") for key in step["inputs"]):
        return None
    arguments = dict(found.values())
    buttons = params.get("action", {}).get("enum", [])
    if (pressed := button(step["ask"], buttons, "action" in required)) is not None:
        arguments.setdefault("action", pressed)
    lacking = {name: params[name] for name in required if name not in arguments}
    arguments |= dict(placed(step.get("known", {}), lacking, nouns).values())
    return arguments if all(name in arguments for name in required) else None


def fitness(tool: Json, step: Json, arguments: Json) -> int:
    """How well the tool's name and description match the ask; 0 if it does something else."""
    verb, *rest = words(step["ask"])
    nouns = set(rest) - FILLER - CREATING - EDITING
    name, told = set(words(tool["name"])), set(words(tool.get("description", "")))
    chosen = {word for value in arguments.values() for word in words(value)}
    chosen |= {key.removesuffix("d") for key, on in arguments.items() if on is True}
    alike = next((verbs for verbs in (CREATING, EDITING) if verb in verbs), None)
    if name & DESTROYING - {verb} or not nouns & (name | told):
        return 0
    if alike is None and verb not in name | told | chosen:
        return 0
    fits_verb = bool(name & (alike or {verb}))
    return 3 * len(nouns & name) + len(nouns & told) + 2 * fits_verb


def calls_for(tools: list[Json], step: Json) -> list[tuple[str, Json]]:
    """The calls that could do a step, the likeliest first."""
    calls = [
        (fit, tool["name"], arguments)
        for tool in tools
        if (arguments := arguments_for(tool, step)) is not None
        and (fit := fitness(tool, step, arguments))
    ]
    return [call[1:] for call in sorted(calls, key=lambda call: -call[0])]


def result_of(server: Server, tool: str, arguments: Json) -> Json:
    try:
        return server.call(tool, arguments)
    except McpError as error:
        return {"isError": True, "content": [{"type": "text", "text": str(error)}]}


def attempt(server: Server, tools: list[Json], task: Json) -> tuple[list[Json], str]:
    """Send one call for each step. Returns the calls sent, and why it stopped if it did."""
    sent: list[Json] = []
    for step in task["steps"]:  # a job that cannot be finished is not begun
        if not calls_for(tools, step):
            return sent, f"no tool fits: {step['ask']}"
    new_id = None
    for step in task["steps"]:
        if NEW_ID in step["inputs"].values() and new_id is None:
            return sent, "the step before returned no id"
        inputs = {k: new_id if v == NEW_ID else v for k, v in step["inputs"].items()}
        refusal = f"no tool takes the id {new_id!r}"
        for tool, arguments in calls_for(tools, step | {"inputs": inputs}):
            trial = result_of(server, tool, arguments | {"dry_run": True})
            if not trial.get("isError"):
                break
            refusal = f"the dry run of {tool} failed: {text_of(trial)}"
        else:
            return sent, refusal
        result = result_of(server, tool, arguments)
        sent.append({"tool": tool, "arguments": arguments, "result": text_of(result)})
        if result.get("isError"):
            return sent, f"{tool} failed: {text_of(result)}"
        data = (result.get("structuredContent") or {}).get("data")
        new_id = data.get("id") if isinstance(data, dict) else None
    return sent, ""
