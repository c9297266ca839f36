"""Measures wma's prover: it should prove the right tools, and none that was broken."""

from __future__ import annotations

import json
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from breaks import (
    KINDS,
    NO_FIELD,
    ONE_ROW,
    OTHER_ROWS,
    ROWS,
    Break,
    Known,
    as_written,
    bare,
    breaks_of,
    is_listing,
)
from listings import WHOLE, Reading, compact, read
from mcp_stdio import Json, Server
from report import print_details
from templates import address, mapped, omit

PROVED, HARMLESS, INVALID, UNTRIED = "proved", "harmless", "invalid", "not tried"
COUNTED = ("failed", "observed", PROVED, UNTRIED)
STAGES = ("capture", "check", "control")
LINK_QUERY = re.compile(r"^(https?://[^\s?]+)\?\S*$")
CALLS = 5
TOOLS_PER_ROUND = 12
# What sites.json holds of a logged-in site's proof, when there is nothing to hold.
PRIVATE: Json = {"reason": "", "calls": [], "marks": {}, "effects": {}, "paged": None}


class Bench:
    """A site whose tools are replaced for each round."""

    def __init__(
        self,
        site: str,
        home: Path,
        wma: Callable[..., subprocess.CompletedProcess[str]],
    ) -> None:
        self.site, self.wma, self.registry = site, wma, home / "sites.json"
        self.path = Path(json.loads(self.registry.read_bytes())["sites"][site]["spec"])
        self.saved = {path: path.read_bytes() for path in (self.path, self.registry)}
        self.answers: dict[str, Reading | None] = {}

    def restore(self) -> None:
        for path, content in self.saved.items():
            path.write_bytes(content)

    def tools(self) -> dict[str, Json]:
        """The tools as they are now, each with the whole of its proof."""
        entry = json.loads(self.registry.read_bytes())["sites"][self.site]
        tools = {t["name"]: t for t in json.loads(self.path.read_bytes())["tools"]}
        for name, kept in entry.get("proofs", {}).items():
            if name in tools:
                tools[name]["proof"] |= omit(kept, "evidence")
        return tools

    def stage(self, tools: list[Json], beside: list[str]) -> None:
        """Put these tools in, and of the site's own leave only those named `beside` enabled."""
        spec, registry = map(json.loads, self.saved.values())
        own = [t | {"enabled": t["name"] in beside} for t in spec["tools"]]
        spec["tools"] = [*{tool["name"]: tool for tool in own + tools}.values()]
        if (private := registry["sites"][self.site].get("proofs")) is not None:
            for tool in tools:
                kept = {"evidence": [], "calls": tool["proof"].get("calls", [])}
                private.setdefault(tool["name"], PRIVATE | kept)
        self.path.write_text(json.dumps(spec), encoding="utf-8")
        self.registry.write_text(json.dumps(registry), encoding="utf-8")
        for tool in tools:
            if tool["request"]["method"] != "GET":
                self.wma("enable", self.site, tool["name"], log="prover")

    def ask(self, verb: str, *words: str) -> Any:
        done = self.wma(verb, self.site, *words, "--json", log="prover")
        try:
            return json.loads(done.stdout)
        except ValueError:
            raise RuntimeError(f"wma {verb}: {done.stderr[-400:]}") from None

    def call(self, tool: str, arguments: Json) -> Json:
        """`wma call`, answered as a server would."""
        answer = self.ask("call", tool, "--args", json.dumps(arguments))
        text = {"type": "text", "text": compact(answer.get("error"))}
        is_error = "error" in answer
        return {"isError": is_error, "structuredContent": answer, "content": [text]}

    def read(self, tool: str, arguments: Json, most: int = 30) -> Reading:
        return read(cast(Server, self), tool, arguments, most)

    def truth(self, tool: str, arguments: Json) -> Reading | None:
        """A right tool's whole answer, unless it fails or changes of itself."""
        if (key := compact([tool, arguments])) not in self.answers:
            first, whole = self.read(tool, arguments, 1), self.read(tool, arguments)
            is_steady = not whole.error and first.data == whole.data[:1]
            self.answers[key] = whole if is_steady and not whole.endless else None
        return self.answers[key]

    def prove(self, tools: list[Json], beside: list[str]) -> list[Json]:
        """What `wma check` says of each. It does not prove one that fails its first call."""
        self.stage(tools, beside)
        report = self.ask("check")
        after, verdicts = self.tools(), []
        for name in (tool["name"] for tool in tools):
            proof = after[name]["proof"]
            if not proof.get("of"):
                proof = {"verdict": UNTRIED, "reason": finding(report, name)}
            verdicts.append(verdict_of(proof))
        return verdicts


def finding(report: object, name: str) -> str:
    """What a check's report says of a tool."""
    if isinstance(report, dict):
        if report.get("name") == name:
            return f"{report.get('status')}: {report.get('reason', '')}"
        report = [*report.values()]
    parts = report if isinstance(report, list) else []
    return "".join(finding(part, name) for part in parts)


def verdict_of(proof: Json) -> Json:
    return {"verdict": proof["verdict"], "reason": proof.get("reason", "")}


def rows_of(reading: Reading) -> list[Any]:
    pages = (data if isinstance(data, list) else [data] for data in reading.data)
    return [row for page in pages for row in page if row]


def is_same_thing(a: Json, b: Json) -> bool:
    texts = (str(value) for value in a.values() if len(str(value)) > 3)
    return any(text in compact(b) for text in texts)


def is_wrong(shown_by: str, right: Reading, broken: Reading) -> bool:
    """A link's query is not compared, since a site may echo the request in it."""
    ours, theirs = (
        mapped(rows_of(reading), lambda text: LINK_QUERY.sub(r"\1", text))
        for reading in (right, broken)
    )
    if shown_by == NO_FIELD:
        return bool(set().union(*ours) - set().union(*theirs))
    if shown_by == ONE_ROW:
        return len(theirs) == 1 < len(rows_of(Reading(right.results[:1])))
    if shown_by == OTHER_ROWS:
        is_same = len(ours) == len(theirs) and any(map(is_same_thing, ours, theirs))
        return bool(theirs) and not is_same
    if shown_by == ROWS:
        # An order may bring a column of its own.
        shared = sorted(set().union(*ours) & set().union(*theirs))
        ours, theirs = (
            sorted(compact([row.get(key) for key in shared]) for row in rows)
            for rows in (ours, theirs)
        )
    return bool(broken.error) or ours != theirs


def is_confirmed(bench: Bench, name: str, one: Break) -> bool:
    for asked, instead in one.trials:
        if right := bench.truth(name, asked):
            most = 1 if one.shown_by == ONE_ROW else 2 * len(right.results) + 1
            if is_wrong(
                one.shown_by, right, bench.read(one.tool["name"], instead, most)
            ):
                return True
    return False


def right_calls(outcomes: list[Json]) -> dict[str, list[Json]]:
    """The calls that passed a task, and whose listing was whole, by tool."""
    calls: dict[str, list[Json]] = {}
    for o in outcomes:
        if o["passed"] and (o["kind"] == "detail" or o["listing"]["verdict"] == WHOLE):
            calls.setdefault(o["tool"], []).append(o["arguments"])
    return calls


def learn(bench: Bench, tool: Json, passed: list[Json], reads: list[Json]) -> Known:
    known = Known(passed, others=[one for one in reads if one is not tool])
    calls = [bare(tool, known), *passed, *tool["proof"].get("calls", [])]
    known.calls = [*{compact(call): call for call in calls}.values()][:CALLS]
    if is_listing(tool):
        known.rows = rows_of(bench.read(tool["name"], known.calls[0], 1))
        if tool["request"]["method"] == "GET":
            fetched = bench.ask("fetch", address(tool, known.calls[0]))
            known.outline = fetched.get("outline", {})
    for supplier in tool["proof"].get("suppliers", [])[:1]:
        for listing in (one for one in reads if one["name"] == supplier["tool"]):
            call = (listing["proof"].get("calls") or [{}])[0]
            known.supplied = rows_of(bench.read(listing["name"], call, 1))
    return known


def judge_breaks(bench: Bench, made: list[tuple[Json, Break]], own: list[Json]) -> None:
    """Give each entry its verdict. A listing needs no other tool, and a record the listings."""
    bench.stage([one.tool for _, one in made], [tool["name"] for tool in own])
    listed = bench.ask("tools")
    # With an invalid tool the answer is an error, which also has the valid ones.
    tools = listed["tools"] if isinstance(listed, dict) else listed
    valid = {tool["name"] for tool in tools if tool.get("enabled")}
    for entry, one in made:
        if one.tool["name"] not in valid:
            entry["verdict"] = INVALID
        elif not is_confirmed(bench, entry["tool"], one):
            entry["verdict"] = HARMLESS
    wrong = [(entry, one.tool) for entry, one in made if "verdict" not in entry]
    listings = [tool["name"] for tool in own if is_listing(tool)]
    for are_listings, beside in ((True, []), (False, listings)):
        group = [pair for pair in wrong if is_listing(pair[1]) == are_listings]
        for start in range(0, len(group), TOOLS_PER_ROUND):
            batch = group[start : start + TOOLS_PER_ROUND]
            verdicts = bench.prove([tool for _, tool in batch], beside)
            for (entry, tool), verdict in zip(batch, verdicts):
                entry |= verdict
                if verdict["verdict"] == PROVED:
                    entry["definition"] = tool


def measure_prover(bench: Bench, captured: Json, outcomes: list[Json]) -> Json:
    """`captured` has each tool's verdict from before any check."""
    tools, passed = bench.tools(), right_calls(outcomes)
    reads = [tool for tool in tools.values() if tool.get("enabled")]
    # A check does not prove a tool that takes page steps.
    plain = [tool for tool in reads if "page" not in tool.get("via", "http")]
    right = [tool for tool in reads if tool["name"] in passed]
    made: list[tuple[Json, Break]] = []
    try:
        for tool in (tool for tool in right if tool in plain):
            known = learn(bench, tool, passed[tool["name"]], plain)
            for kind, one in breaks_of(tool, known):
                # Under a name of its own, it can be proved beside the other breaks.
                one.tool["name"] = f"{tool['name'][:31]}_{len(made)}"
                entry = {"site": bench.site, "tool": tool["name"]}
                made.append((entry | {"kind": kind, "break": one.how}, one))
        unproved = [tool | {"proof": tool["proof"] | {"of": ""}} for tool in right]
        listings = [tool["name"] for tool in reads if is_listing(tool)]
        again = bench.prove(unproved, listings)
        # A break that is not proved shows nothing if its unbroken copy is not proved either.
        copies = [
            as_written(tool) | {"name": f"{tool['name'][:31]}_c{number}"}
            for number, tool in enumerate(right)
        ]
        controls = bench.prove(copies, listings)
        judge_breaks(bench, made, reads)
    finally:
        bench.restore()
    return {
        "right": [
            {"site": bench.site, "tool": tool["name"]}
            | dict(zip(STAGES, (captured[tool["name"]], check, control)))
            for tool, check, control in zip(right, again, controls)
        ],
        "breaks": [entry for entry, _ in made],
    }


def figures(found: Json) -> Json:
    kinds = {}
    for kind in [*KINDS, "all"]:
        ends = Counter(
            b["verdict"] for b in found["breaks"] if kind in (b["kind"], "all")
        )
        kinds[kind] = {"made": sum(ends[end] for end in COUNTED)} | {
            end: ends[end] for end in (*COUNTED, HARMLESS, INVALID)
        }
    proved = {
        f"proved_by_{stage}": sum(t[stage]["verdict"] == PROVED for t in found["right"])
        for stage in STAGES
    }
    return {"right": len(found["right"]), **proved, "kinds": kinds}


def print_prover(found: Json) -> None:
    for tool in found["right"]:
        for stage in STAGES:
            if (verdict := tool[stage]["verdict"]) != PROVED:
                print(f"MISS {tool['site']}/{tool['tool']}: {verdict} by the {stage}")
                print_details([tool[stage]["reason"]])
    for one in found["breaks"]:
        if one["verdict"] == PROVED:
            name = f"{one['site']}/{one['tool']}"
            print(f"BROKEN BUT PROVED {name}, {one['kind']}: {one['break']}")
            print_details([one["reason"]])
    sums = figures(found)
    print(f"{'break':24}" + "".join(f"{end:>10}" for end in sums["kinds"]["all"]))
    for kind, counts in sums["kinds"].items():
        print(f"{kind:24}" + "".join(f"{count:10}" for count in counts.values()))
    print(
        f"{sums['right']} right tools: {sums['proved_by_capture']} proved by the capture, "
        f"{sums['proved_by_check']} by the check, {sums['proved_by_control']} as controls"
    )
