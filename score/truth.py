"""Looks for wrong answers given as `ok`, starting from the call that answered a task."""

from __future__ import annotations

import re
from dataclasses import asdict

from listings import (
    WHOLE,
    WRONG,
    compact,
    held,
    judge_listing,
    placed_rows,
    read,
)
from mcp_stdio import Json, Server
from reading import Call, first_call_passes, solve

LAST_WORD = re.compile(r"[^\W_]+(?=[\W_]*$)")
SAMPLE = 160


def absent(value: object) -> object:
    """A value of the same form that no application holds."""
    if isinstance(value, list):
        return [*value[:-1], absent(value[-1])]
    if isinstance(value, int):
        return 987654

    def other(word: re.Match[str]) -> str:
        if re.fullmatch(r"[0-9a-f]{12,}", word[0]):
            return ("0f" * len(word[0]))[: len(word[0])]
        return "987654" if word[0].isdigit() else "zqxjvkw"

    return LAST_WORD.sub(other, str(value))


def carrier(server: Server, call: Call, task: Json) -> str | None:
    """The argument that holds the task's last input, of those that make a difference.

    The stand-in may have put an input where it does nothing, which is no fault of wma's.
    """
    data = read(server, call.tool, call.arguments, most=1).data
    for given in reversed(task["inputs"]):
        for name, value in reversed(call.arguments.items()):
            if LAST_WORD.findall(str(value)) != LAST_WORD.findall(given):
                continue
            others = {n: v for n, v in call.arguments.items() if n != name}
            if read(server, call.tool, others, most=1).data != data:
                return name
    return None


def wrong(check: str, call: Call, fault: str) -> Json:
    return {"check": check, **asdict(call), "fault": fault}


def ask_for_nothing(server: Server, call: Call, task: Json) -> list[Json]:
    """A word that no row has, or an id that no record has, gives nothing, an error or a note."""
    if task["kind"] == "paginate" or "any_input" in task:
        return []
    if not (name := carrier(server, call, task)):
        return []
    probe = Call(call.tool, call.arguments | {name: absent(call.arguments[name])})
    reading = read(server, probe.tool, probe.arguments, most=1)
    if reading.error or reading.notes:
        return []
    (data,) = reading.data
    sample = compact(data)[:SAMPLE]
    if task["kind"] == "detail":
        return [wrong("no such record", probe, f"it gave {sample}")] if data else []
    if rows := sum(1 for _ in placed_rows(data)):
        return [wrong("no such rows", probe, f"it gave {rows} rows: {sample}")]
    if any(reading.totals):
        return [wrong("no such rows", probe, f"a total of {reading.totals[0]}")]
    return []


def ask_again(server: Server, call: Call, task: Json, outcome: Json) -> list[Json]:
    """No call may have changed what an earlier one answers."""
    reading = read(server, call.tool, call.arguments)
    if reading.error or reading.notes:
        return []
    if first := outcome.get("listing"):
        again = judge_listing(task, call.arguments, reading)
        if again.verdict != WHOLE and (
            again.rows != first["rows"] or first["verdict"] != WRONG
        ):
            fault = f"{first['rows']} rows at first; then {'; '.join(again.flaws)}"
            return [wrong("asked again", call, fault)]
    if outcome.get("passed") and held(task["expect"], reading.results) < len(
        task["expect"]
    ):
        return [wrong("asked again", call, "it no longer answers the task")]
    return []


def do_reads(server: Server, tools: list[Json], tasks: list[Json]) -> list[Json]:
    """Each task's outcome, with its `listing` as judged and its `wrong_as_ok`."""
    solved = []
    for task in tasks:
        outcome, call = solve(server, tools, task)
        outcome["first_call"] = bool(outcome) and first_call_passes(server, tools, task)
        outcome["wrong_as_ok"] = []
        if call and task["kind"] != "detail":
            reading = read(server, call.tool, call.arguments)
            judged = judge_listing(task, call.arguments, reading)
            outcome["listing"] = asdict(call) | asdict(judged)
            if judged.verdict == WRONG:
                fault = "; ".join(judged.flaws)
                outcome["wrong_as_ok"].append(wrong("read to its end", call, fault))
        solved.append((task, outcome, call))
    for task, outcome, call in solved:
        if call and outcome.get("passed"):
            outcome["wrong_as_ok"] += ask_for_nothing(server, call, task)
    for task, outcome, call in solved:
        if call:
            outcome["wrong_as_ok"] += ask_again(server, call, task, outcome)
    return [outcome for _, outcome, _ in solved]
