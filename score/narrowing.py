"""Calls that keep some of a listing's rows with `where`, for a filter that only the page applies."""

from __future__ import annotations

from collections.abc import Iterator

from listings import compact, read
from mcp_stdio import WHERE, Json, Server

MOST_RESULTS = 30
MOST_FIELDS = 4


def narrowed(server: Server, tool: str, arguments: Json, value: str) -> Iterator[Json]:
    """The call with a condition on each field that holds the value, the fullest field first."""
    data = read(server, tool, arguments, most=MOST_RESULTS).data
    rows = [row for page in data if isinstance(page, list) for row in page]
    hits: dict[str, int] = {}
    for row in rows:
        for name, cell in row.items():
            if value.lower() in compact(cell).lower():
                hits[name] = hits.get(name, 0) + 1
    for name in sorted(hits, key=lambda name: -hits[name])[:MOST_FIELDS]:
        for operator in "=~":
            yield arguments | {WHERE: f"{name}{operator}{value}"}
