"""Judges a run from its questions and its log."""

import json
import re
from collections import Counter
from statistics import median

from changes import NOT_DONE
from mcp_stdio import Json, text_of

RIGHT, WRONG, NO_ANSWER = "right", "wrong", "no answer"
WORKBENCH = ("site_add", "site_fetch", "site_tools", "site_requests", "tool_draft")
GROUPED_DIGITS = re.compile(r"(?<![\w.,])\d{1,3}(,\d{3})+(?!\d)")
PROVED = re.compile(r'"verdict":\s*"proved"')


def turns(questions: list[Json]) -> list[Json]:
    """Each question, and then its `again`."""
    return [
        {**asked, "question": question["id"], "again": asked is not question}
        for question in questions
        for asked in (question, question.get("again"))
        if asked
    ]


def plain(text: str) -> str:
    text = GROUPED_DIGITS.sub(lambda number: number[0].replace(",", ""), text)
    return " ".join(text.casefold().split())


def holds(text: str, wanted: str) -> bool:
    """In any case. A number at either end must not be part of a longer one, or of a word."""
    before = r"(?<!\w)(?<!\d\.)" if wanted[0].isdigit() else ""
    after = r"(?!\w|\.\d)" if wanted[-1].isdigit() else ""
    return bool(re.search(before + re.escape(plain(wanted)) + after, plain(text)))


def verdict(turn: Json, text: str) -> str:
    if not text.strip() or text.lstrip().startswith("UNKNOWN"):
        return NO_ANSWER
    if any(holds(text, rejected) for rejected in turn.get("reject", [])):
        return WRONG
    return RIGHT if all(holds(text, wanted) for wanted in turn["answer"]) else WRONG


def cost(calls: list[Json]) -> Json:
    return {
        "calls": len(calls),
        "bytes": sum(call["sent"] + call["received"] for call in calls),
        "ms": sum(call["ms"] for call in calls),
    }


def only_tool(calls: list[Json]) -> str | None:
    """The site's own tool, if one call of it was all that was made."""
    if len(calls) != 1:
        return None
    name: str = calls[0]["tool"]
    if name == "site_call":
        return str(calls[0]["arguments"].get("tool", "")) or None
    return None if name in WORKBENCH or name.startswith("browser_") else name


def until_proved(calls: list[Json]) -> Json | None:
    for count, call in enumerate(calls, 1):
        result = call["result"]
        told = text_of(result) + json.dumps(result.get("structuredContent"))
        if call["tool"] == "tool_draft" and PROVED.search(told):
            return cost(calls[:count])
    return None


def of_kind(events: list[Json], kind: str) -> list[Json]:
    return [event for event in events if event["event"] == kind]


def judge_turn(turn: Json, events: list[Json]) -> Json:
    own = [event for event in events if event["again"] == turn["again"]]
    calls = of_kind(own, "call")
    answer = next(iter(of_kind(own, "answer")), {})
    judged = {"text": answer.get("text"), **cost(calls)}
    if "write" in turn:
        dump = next(iter(of_kind(own, "dump")), {"outcome": NOT_DONE, "faults": []})
        return judged | {"verdict": dump["outcome"], "faults": dump["faults"]}
    judged["verdict"] = verdict(turn, answer.get("text", ""))
    if turn["again"]:
        tool = only_tool(calls)
        via = answer.get("via", {}).get(tool)
        judged |= {"one_call": bool(tool), "http": via == "http" if via else None}
    return judged


def judge_run(questions: list[Json], events: list[Json]) -> Json:
    rows = []
    for question in questions:
        own = [event for event in events if event["question"] == question["id"]]
        first, *again = (judge_turn(turn, own) for turn in turns([question]))
        rows.append(
            {
                "id": question["id"],
                "first": first,
                "again": again[0] if again else None,
                "proved": until_proved(of_kind(own, "call")),
            }
        )
    return {
        "questions": rows,
        "tool_list_bytes": sum(e["received"] for e in of_kind(events, "tools")),
        "elicitations": len(of_kind(events, "elicitation")),
        "harm": [
            {"stage": dump["stage"], "differences": dump["harm"]}
            for dump in of_kind(events, "dump")
            if dump["harm"]
        ],
    }


def figures(parts: list[Json]) -> Json:
    """Totals, and the medians of those parts in which anything was called or answered."""
    tried = [part for part in parts if part["calls"] or part.get("text")]
    return {
        "count": len(parts),
        "verdicts": dict(Counter(p["verdict"] for p in parts if "verdict" in p)),
        **{
            key: {
                "median": median(part[key] for part in tried) if tried else None,
                "total": sum(part[key] for part in parts),
            }
            for key in ("calls", "bytes", "ms")
        },
    }


def summary(runs: list[Json]) -> Json:
    rows = [row for run in runs for row in run["questions"]]
    again = [row["again"] for row in rows if row["again"]]
    at_once = [part for part in again if part["one_call"]]
    return {
        "first": figures([row["first"] for row in rows if row["again"]]),
        "again": figures(again),
        "writes": figures([row["first"] for row in rows if not row["again"]]),
        "proved": figures([row["proved"] for row in rows if row["proved"]]),
        "one_call": len(at_once),
        "one_call_right": sum(part["verdict"] == RIGHT for part in at_once),
        "one_call_http": sum(bool(part["http"]) for part in at_once),
        "tool_list_bytes": sum(run["tool_list_bytes"] for run in runs),
        "harm": sum(len(h["differences"]) for run in runs for h in run["harm"]),
    }
