"""Tasks on real applications: by a compiled tool, by wma's browser tools, and by Playwright's."""

from __future__ import annotations

import contextlib
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from urllib.parse import urljoin

import browser_tasks as tasks
from attempts import attempts, ranked
from browser_tasks import Meter, Task
from common import HERE, Bench, Row, ratio
from mcp_stdio import Json, Server, text_of

SITES = HERE.parent / "score/sites"
Way = Callable[[Meter, Task, str], str]


@contextlib.contextmanager
def application(name: str) -> Iterator[str]:
    started = subprocess.check_output([SITES / "site", "start", name], text=True)
    try:
        yield started.split()[-1]
    finally:
        subprocess.check_output([SITES / "site", "stop", name])


def compiled_way(server: Server, task: Task) -> Way:
    """The first call that answers the task, found as the scorer finds it."""
    wanted: Json = {"kind": task.kind, "ask": "", "inputs": [task.value]}
    tools = [t for t in server.tools() if not t["name"].startswith("browser_")]
    for tool in ranked(tools, wanted):
        for arguments in attempts(tool, wanted):
            text = text_of(server.call(tool["name"], arguments))
            if task.value in json.dumps(arguments) and tasks.answers(text, task):
                return lambda meter, _, __: meter.read(tool["name"], arguments)
    sys.exit(f"no compiled tool answers {task}")


def measure(
    task: Task, url: str, ways: dict[str, tuple[Server, Way]], rounds: int
) -> dict[str, tuple[float, int]]:
    """Each way's median milliseconds and bytes. They take turns, after a round to warm up."""
    samples: dict[str, list[tuple[float, int]]] = {name: [] for name in ways}
    for _ in range(rounds + 1):
        for name, (server, way) in ways.items():
            meter, began = Meter(server), time.perf_counter()
            answer = way(meter, task, urljoin(url, task.start))
            samples[name].append(((time.perf_counter() - began) * 1000, meter.bytes))
            if not tasks.answers(answer, task):
                sys.exit(f"{name} did not answer {task}:\n{answer}")
            # So that no run profits from the last one's page, or shares the cores with it.
            if name != "compiled":
                verb = "open" if name.startswith("live") else "navigate"
                meter.call(verb, url=urljoin(url, "/robots.txt"))
    return {
        name: (
            statistics.median(ms for ms, _ in runs[1:]),
            statistics.median_low(size for _, size in runs[1:]),
        )
        for name, runs in samples.items()
    }


def rows(task: Task, medians: dict[str, tuple[float, int]]) -> Iterator[Row]:
    their_ms, their_bytes = medians["playwright"]
    their_found = medians["playwright_find"][1]
    name = f"{task.site} {task.kind}"
    ms, size = medians["compiled"]
    yield ratio(f"{name}: compiled tool", ms, their_ms, "ms", 30)
    yield ratio(f"{name}: compiled tool, against snapshots", size, their_bytes, "B", 10)
    yield ratio(f"{name}: compiled tool, against find", size, their_found, "B", 3)
    (ms, size), found = medians["live"], medians["live_find"][1]
    yield ratio(f"{name}: browser tools", ms, their_ms, "ms", 2)
    yield ratio(f"{name}: browser tools, reading", size, their_bytes, "B", 3)
    yield ratio(f"{name}: browser tools, with find", found, their_found, "B", 1)


def run(bench: Bench) -> Iterator[Row]:
    for name in dict.fromkeys(task.site for task in tasks.TASKS):
        goal = json.loads((SITES / name / "tasks.json").read_bytes())["goal"]
        with application(name) as url:
            bench.command(url, "--goal", goal, "--id", name)
            with (
                bench.serve(name, "--max-navigations", "1000") as ours,
                bench.playwright() as theirs,
            ):
                for task in (task for task in tasks.TASKS if task.site == name):
                    ways: dict[str, tuple[Server, Way]] = {
                        "live": (ours, tasks.wma_reading),
                        "live_find": (ours, tasks.wma_finding),
                        "playwright": (theirs, tasks.playwright_reading),
                        "playwright_find": (theirs, tasks.playwright_finding),
                        "compiled": (ours, compiled_way(ours, task)),
                    }
                    yield from rows(task, measure(task, url, ways, bench.rounds))
