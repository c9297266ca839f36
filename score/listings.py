"""Reads a listing to its end, and judges it by the application's own count."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from mcp_stdio import Json, McpError, Server, text_of

WHOLE, NOTED, BROKEN, WRONG = "whole", "noted", "broken", "wrong as ok"
MOST_RESULTS = 200  # no listing has 100 rows, so even one row to a result would end


@dataclass
class Reading:
    """The results of one call and of its continuations."""

    results: list[Json] = field(default_factory=list)
    error: str = ""
    endless: bool = False

    @property
    def notes(self) -> list[str]:
        notes = (note for result in self.results for note in result.get("notes", []))
        return list(dict.fromkeys(f"{n['code']}: {n['message']}" for n in notes))

    @property
    def totals(self) -> list[int]:
        return sorted({r["total"] for r in self.results if "total" in r})

    @property
    def data(self) -> list[object]:
        return [result.get("data") for result in self.results]

    def tables(self, marks: list[str]) -> list[list[Json]]:
        """The ways to take its rows. A record may hold several lists, and a row may hold one.

        Those that hold most of `marks` are the listing; the outermost comes first.
        """
        found: dict[str, list[Json]] = {}
        for data in self.data:
            for place, row in placed_rows(data):
                found.setdefault(place, []).append(row)
        most = max((held(marks, rows) for rows in found.values()), default=0)
        return [rows for rows in found.values() if held(marks, rows) == most] or [[]]


def placed_rows(data: object, place: str = "") -> Iterator[tuple[str, Json]]:
    """Each object in an array, with the path of that array."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from placed_rows(value, f"{place}/{key}")
    elif isinstance(data, list):
        for row in data:
            if isinstance(row, dict):
                yield place, row
                yield from placed_rows(row, place)


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def held(marks: list[str], value: object) -> int:
    plain = compact(value).replace("\\", "")
    return sum(mark in plain for mark in marks)


def read(
    server: Server, tool: str, arguments: Json, most: int = MOST_RESULTS
) -> Reading:
    reading = Reading()
    for _ in range(most):
        try:
            result = server.call(tool, arguments)
        except McpError as error:
            reading.error = str(error)
            return reading
        if result.get("isError"):
            reading.error = text_of(result) or "an error"
            return reading
        reading.results.append(result.get("structuredContent") or {})
        if not (cursor := reading.results[-1].get("next_cursor")):
            return reading
        arguments = {"cursor": cursor}
    reading.endless = True
    return reading


def is_walk(task: Json, arguments: Json) -> bool:
    """Whether a call for a paging task starts at the first page, and not at the one asked for."""
    given = map(str, arguments.values())
    return bool(task["kind"] == "paginate" and task["inputs"][-1] not in given)


def true_count(listing: Json, walking: bool) -> int:
    count: int = listing["count"] - (0 if walking else listing.get("skipped", 0))
    return count


def flaws(
    reading: Reading, rows: list[Json], listing: Json, walking: bool
) -> list[str]:
    """How `rows` differ from one of a task's true listings."""
    found = []
    if len(rows) != (count := true_count(listing, walking)):
        found.append(f"{len(rows)} rows for {count} {listing['of']}")
    if repeats := sum(n - 1 for n in Counter(map(compact, rows)).values()):
        found.append(f"{repeats} of {len(rows)} rows came before")
    found += [
        f"a total of {total} for {listing['count']} {listing['of']}"
        for total in reading.totals
        if total != listing["count"]
    ]
    if reading.endless:
        found.append(f"no end after {len(reading.results)} results")
    return found


@dataclass
class Judgement:
    verdict: str
    rows: int
    flaws: list[str]
    notes: list[str]


def judge_listing(task: Json, arguments: Json, reading: Reading) -> Judgement:
    """An error is no wrong answer, and neither is a listing that has a note."""
    walking, tables = is_walk(task, arguments), reading.tables(task["expect"])
    if reading.error:
        return Judgement(BROKEN, len(tables[0]), [reading.error], reading.notes)
    compared = [
        (flaws(reading, rows, listing, walking), len(rows))
        for rows in tables
        for listing in task["listings"]
    ]
    found, count = min(compared, key=lambda pair: len(pair[0]))
    verdict = WHOLE if not found else NOTED if reading.notes else WRONG
    return Judgement(verdict, count, found, reading.notes)
