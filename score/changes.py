"""The differences between two dumps, and whether they are those that a write task asks for."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

DONE, NOT_DONE, WRONG_EFFECT = "done", "not done", "wrong effect"
SETTLE_SECONDS = 20
PAUSE_SECONDS = 1.0


def settled(dump: Callable[[], list[str]]) -> list[str]:
    """A dump that a second one confirms, since some writes are finished in the background."""
    deadline, last = time.monotonic() + SETTLE_SECONDS, dump()
    while time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)
        if last == (last := dump()):
            return last
    raise TimeoutError(f"the content was still changing after {SETTLE_SECONDS} s")


def records(dump: list[str]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for line in dump:
        name, *cells = line.split("\t")
        while name in found:
            name += "'"  # a twin must not hide behind the first of its name
        found[name] = dict(cell.partition("=")[::2] for cell in cells)
    return found


def differences(before: list[str], after: list[str]) -> list[str]:
    """`+ record fields` and `- record fields`, and `~ record field: old -> new` for each field."""
    old, new = records(before), records(after)

    def of(name: str) -> Iterator[str]:
        if name not in old or name not in new:
            sign, fields = ("+", new[name]) if name in new else ("-", old[name])
            yield " ".join([sign, name, *(f"{k}={v}" for k, v in fields.items())])
            return
        for field in old[name] | new[name]:
            was, now = (side[name].get(field, "absent") for side in (old, new))
            if was != now:
                yield f"~ {name} {field}: {was} -> {now}"

    return [difference for name in old | new for difference in of(name)]


def matches(pattern: str, difference: str) -> bool:
    """In a pattern `*` is any text, and all else stands for itself."""
    expression = ".*".join(map(re.escape, pattern.split("*")))
    return re.fullmatch(expression, difference) is not None


@dataclass
class Verdict:
    outcome: str
    missing: list[str]
    unasked: list[str]

    def faults(self) -> list[str]:
        return [f"missing: {pattern}" for pattern in self.missing] + [
            f"unasked: {difference}" for difference in self.unasked
        ]


def judge(task: dict[str, Any], found: list[str], shown: bool) -> Verdict:
    """Each pattern of `changes` accounts for one difference, so a duplicate is unasked."""
    if not found:
        return Verdict(NOT_DONE, [], [])
    rest, missing = list(found), []
    for pattern in task["changes"]:
        if match := next((d for d in rest if matches(pattern, d)), None):
            rest.remove(match)
        else:
            missing.append(pattern)
    if not shown:
        missing.append("the effect in the application's own answer")
    allowed = task.get("may_change", [])
    unasked = [d for d in rest if not any(matches(p, d) for p in allowed)]
    return Verdict(WRONG_EFFECT if missing or unasked else DONE, missing, unasked)
