"""Prints what a run of the scorer found."""

from __future__ import annotations

import json

from changes import DONE, NOT_DONE, WRONG_EFFECT
from listings import BROKEN, NOTED, WHOLE, WRONG
from mcp_stdio import WHERE, Json

LONGEST_LINE = 300


def print_details(lines: list[str]) -> None:
    for line in lines:
        print(f"       {line[:LONGEST_LINE]}{'…' * (len(line) > LONGEST_LINE)}")


def call_text(call: Json) -> str:
    return f"{call['tool']} {json.dumps(call['arguments'], ensure_ascii=False)}"


def print_reads(outcomes: list[Json]) -> str:
    for o in outcomes:
        name = f"{o['site']}/{o['task']}"
        if o["passed"]:
            cost = f"rank {o['rank']}, {o['bytes']} bytes, {o['ms']} ms"
            print(f"ok   {name}  {call_text(o)}: {cost}")
        else:
            print(f"FAIL {name}")
        if listing := o.get("listing"):
            call = "" if o["passed"] else f", from {call_text(listing)}"
            print_details([f"{listing['verdict']}: {listing['rows']} rows{call}"])
            print_details([*listing["flaws"], *(f"note {n}" for n in listing["notes"])])
    passed = [o for o in outcomes if o["passed"]]
    return (
        f"{len(passed)} of {len(outcomes)} tasks; the tool ranked in the first three for "
        f"{sum(o['rank'] <= 3 for o in passed)}; the first call answered "
        f"{sum(o['first_call'] for o in passed)}; {WHERE} was needed for "
        f"{sum(WHERE in o['arguments'] for o in passed)}"
    )


def listings_figure(outcomes: list[Json]) -> str:
    asked = [o for o in outcomes if o["kind"] != "detail"]
    judged = [o["listing"] for o in asked if "listing" in o]
    ends = [listing["verdict"] for listing in judged]
    counts = (f"{ends.count(end)} {end}" for end in (WHOLE, NOTED, BROKEN, WRONG))
    alarms = sum(one["verdict"] == WHOLE and bool(one["notes"]) for one in judged)
    return (
        f"{len(asked)} listings: {', '.join(counts)}, {len(asked) - len(judged)} not found; "
        f"false alarms on {alarms} of the whole ones"
    )


def print_writes(outcomes: list[Json]) -> str:
    for o in outcomes:
        print(f"{o['outcome']:13}{o['site']}/{o['task']}")
        print_details([*map(call_text, o["calls"]), *o["faults"]])
    ends = [o["outcome"] for o in outcomes]
    counts = (f"{ends.count(end)} {end}" for end in (DONE, NOT_DONE, WRONG_EFFECT))
    return f"{len(outcomes)} write tasks: {', '.join(counts)}"


def print_report(found: Json, writes: bool) -> None:
    figure = (print_writes if writes else print_reads)(found["tasks"])
    for harm in found["harm"]:
        print(f"HARM {harm['site']}, by {harm['stage']}")
        print_details(harm["differences"])
    for answer in found["wrong_as_ok"]:
        print(f"WRONG AS OK {answer['site']}/{answer['task']}, {answer['check']}")
        print_details([call_text(answer), answer["fault"]])
    harmed = {harm["site"] for harm in found["harm"]}
    count = sum(len(harm["differences"]) for harm in found["harm"])
    print(
        f"{figure}; harm on {len(harmed)} of {len(found['compared'])} applications "
        f"compared, in {count} differences"
    )
    if not writes:
        print(listings_figure(found["tasks"]))
        print(f"wrong answers given as ok: {len(found['wrong_as_ok'])}")
