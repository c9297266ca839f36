"""What one call costs, and what a server costs to start and to keep."""

from __future__ import annotations

import http.client
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import origin
from common import HERE, Bench, Row, figure, in_turns, ratio, resident_mb
from mcp_stdio import Server

CALLS = 1000
MOST_ADDED_MS = {"json": 1, "html": 4}


def per_call(bench: Bench) -> Iterator[Row]:
    with (
        origin.serving(bench.folder) as site,
        bench.serve(site.spec, "--allow-local", site.http) as ours,
        Server([sys.executable, str(HERE / "peer_server.py"), site.http]) as theirs,
    ):
        connection = http.client.HTTPConnection(site.http.removeprefix("http://"))

        def fetch(kind: str) -> bytes:
            connection.request("GET", f"/items.{kind}?q=kiln")
            return connection.getresponse().read()

        for kind, limit in MOST_ADDED_MS.items():
            ways = [
                partial(server.call, f"search_{kind}", {"query": "kiln"})
                for server in (ours, theirs)
            ]
            rows = [way()["structuredContent"]["data"] for way in ways]
            assert rows[0] == rows[1] and len(rows[0]) == origin.ROWS, rows
            wma, peer, bare = in_turns(CALLS, *ways, partial(fetch, kind))
            name, size = kind.upper(), len(fetch(kind)) // 1000
            yield ratio(f"{name} tool, against a Python server", wma, peer, "ms", 2)
            yield Row(
                f"{name} tool on {size} kB, against the bare request",
                f"{figure(wma)} ms",
                f"{figure(bare)} ms",
                f"+{figure(wma - bare)} ms",
                f"+{limit} ms",
                wma - bare < limit,
            )


def start(bench: Bench) -> Iterator[Row]:
    def cost(begin: Callable[[], Server]) -> tuple[float, float]:
        began = time.perf_counter()
        with begin() as server:
            assert server.tools()
            took = (time.perf_counter() - began) * 1000
            return took, resident_mb(server.process.pid)

    with origin.serving(bench.folder) as site:
        ours = partial(bench.serve, site.spec, "--allow-local", site.http)
        runs = [cost(ours) + cost(bench.playwright) for _ in range(bench.rounds * 2)]
    our_ms, our_mb, their_ms, their_mb = map(statistics.median, zip(*runs[1:]))
    yield ratio("Start to `tools/list`, against Playwright", our_ms, their_ms, "ms", 30)
    yield ratio("Resident memory then", our_mb, their_mb, "MB", 5)
