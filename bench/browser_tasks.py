"""Six tasks on real applications, and the shortest way to do each with either browser server."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from mcp_stdio import Json, Server, text_of

LONGEST_READ = 20  # parts of one page


@dataclass(frozen=True)
class Task:
    """Open a page, use one control on it, and read the answer."""

    site: str
    kind: str
    start: str
    role: str
    name: str  # how the control's name begins
    text: str | None  # typed into it; without any, it is clicked
    expect: tuple[str, ...]
    value: str  # what a compiled tool is given
    submit: bool = True


TASKS = [
    Task(
        "gitea",
        "search",
        "/workshop/repairs/issues",
        "searchbox",
        "Search",
        "pelisk",
        ("Linen abacus", "Cedar barometer", "Copper loom"),
        "pelisk",
    ),
    Task(
        "gitea",
        "detail",
        "/workshop/repairs/issues?page=3",
        "link",
        "#37",
        None,
        ("SN6992692", "Brävenholt"),
        "37",
    ),
    Task(
        "datasette",
        "search",
        "/workshop/items",
        "searchbox",
        "Search",
        "gimisk",
        ("SN0149345", "SN1520170", "SN8520753"),
        "gimisk",
    ),
    Task(
        "datasette",
        "detail",
        "/workshop/items?_next=60",
        "link",
        "67",
        None,
        ("Pewter abacus", "SN6837074"),
        "67",
    ),
    Task(
        "verdaccio",
        "search",
        "/",
        "combobox",
        "Search",
        "sextant",
        ("@soldering/cedar-sextant", "@joinery/flint-sextant"),
        "sextant",
        submit=False,
    ),
    Task(
        "verdaccio",
        "detail",
        "/",
        "link",
        "@cleaning/amber-kiln",
        None,
        ("Serial: SN", "pelancy"),
        "@cleaning/amber-kiln",
    ),
]


class Meter:
    """A server's calls, with the bytes that a model would read of them."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.bytes = 0

    def call(self, tool: str, **arguments: object) -> str:
        return self.read(f"browser_{tool}", arguments)

    def read(self, tool: str, arguments: Json) -> str:
        result = self.server.call(tool, arguments)
        text = text_of(result)
        if result.get("isError"):
            sys.exit(f"{tool} failed: {text}")
        self.bytes += len(text.encode())
        return text


def ref_in(text: str, task: Task) -> str | None:
    found = re.search(
        rf'{task.role} "{re.escape(task.name)}[^"]*"[^"\n]*?\[(?:ref=)?((?:f\d+)?e\d+)\]',
        text,
    )
    return found[1] if found else None


def answers(text: str, task: Task) -> bool:
    return all(part in text for part in task.expect)


def use(meter: Meter, task: Task, page: str, **more: object) -> str:
    target = ref_in(page, task) or sys.exit(f"{task}: no such control in:\n{page}")
    if task.text is None:
        return meter.call("click", target=target, **more)
    return meter.call("type", target=target, text=task.text, submit=task.submit, **more)


def control_pattern(task: Task) -> str:
    return f'/{task.role} "{task.name}/'


def answer_pattern(task: Task) -> str:
    return f"/{'|'.join(task.expect)}/"


def wma_reading(meter: Meter, task: Task, url: str) -> str:
    def read_on(text: str, is_enough: Callable[[str], object]) -> str:
        for _ in range(LONGEST_READ):
            cursor = re.search(r'cursor "([\d:]+)".*\Z', text)
            if is_enough(text) or not cursor:
                break
            text += meter.call("snapshot", cursor=cursor[1])
        return text

    page = read_on(meter.call("open", url=url), lambda text: ref_in(text, task))
    return read_on(use(meter, task, page), lambda text: answers(text, task))


def wma_finding(meter: Meter, task: Task, url: str) -> str:
    page = meter.call("open", url=url, find=control_pattern(task))
    return use(meter, task, page, find=answer_pattern(task))


def until(
    look: Callable[[], str], is_enough: Callable[[str], object], meter: Meter
) -> str:
    """Look until the page is ready. Only the last look's bytes count, as after a perfect wait."""
    before, deadline = meter.bytes, time.monotonic() + 30
    while not is_enough(text := look()) and time.monotonic() < deadline:
        meter.bytes = before
        time.sleep(0.05)
    return text


def playwright_reading(meter: Meter, task: Task, url: str) -> str:
    meter.call("navigate", url=url)
    use(
        meter,
        task,
        until(lambda: meter.call("snapshot"), lambda text: ref_in(text, task), meter),
    )
    return until(
        lambda: meter.call("snapshot"), lambda text: answers(text, task), meter
    )


def playwright_finding(meter: Meter, task: Task, url: str) -> str:
    def find(pattern: str) -> str:
        # Its answer begins by repeating the pattern.
        return meter.call("find", regex=pattern).partition("\n\n")[2]

    meter.call("navigate", url=url)
    use(
        meter,
        task,
        until(
            lambda: find(control_pattern(task)), lambda text: ref_in(text, task), meter
        ),
    )
    return until(
        lambda: find(answer_pattern(task)), lambda text: answers(text, task), meter
    )
