"""Ways to make a right tool wrong, each as its author might have. All are pure."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from mcp_stdio import Json
from templates import (
    IDLE_KEY,
    dropped,
    frozen,
    idle,
    omit,
    plain,
    renamed,
    sent,
    slot,
    uses,
    with_query,
)

PER_KIND = 2
MENUS = "nav a, header a, footer a, #header a, #mainnav a, [role=navigation] a"
OTHER_LIST = re.compile(r"(.+?) \(\d+ rows?\): (.*)", re.DOTALL)
SIZE_KEY = re.compile(
    r"_?(limit|n|max(_?results)?|(page_?)?size|per_?page)", re.IGNORECASE
)
SEARCH_NAME = re.compile(r"q|query|search\w*|text|terms?|keywords?")

# What shows that a broken tool is wrong.
ANSWERS = "its answers differ"
ROWS = "its rows differ, in whatever order"
OTHER_ROWS = "it gives rows, and they are of something else"
NO_FIELD = "a field is gone"
ONE_ROW = "a page has one row"


@dataclass
class Known:
    """What was learned of a right tool from the site, and from the other tools."""

    calls: list[Json]
    outline: Json = field(default_factory=dict)  # of its first page, by `wma fetch`
    rows: list[Json] = field(default_factory=list)  # of its first page
    supplied: list[Json] = field(default_factory=list)  # its first supplier's rows
    others: list[Json] = field(default_factory=list)  # the site's other reads


@dataclass
class Break:
    """`trials` pairs a call of the right tool with the same question put to the broken one."""

    how: str
    tool: Json
    trials: list[tuple[Json, Json]]
    shown_by: str = ANSWERS


Breaks = Iterator[Break]


def alike(calls: list[Json]) -> list[tuple[Json, Json]]:
    return [(call, call) for call in calls]


def is_listing(tool: Json) -> bool:
    return bool(tool["result"]["shape"] == "rows")


def is_markup(tool: Json) -> bool:
    return tool["result"]["format"] in ("html", "table")


def ids(tool: Json) -> list[str]:
    params = {} if is_listing(tool) else tool.get("params", {})
    return [name for name, param in params.items() if param.get("required")]


def values(tool: Json, known: Known, name: str) -> list[Any]:
    param = tool["params"][name]
    found = [call[name] for call in known.calls if name in call]
    found += [*param.get("examples", []), *param.get("enum", [])]
    found += [True] * (param["type"] == "boolean")
    found = [
        [v] if param["type"] == "list" and isinstance(v, str) else v for v in found
    ]
    return list({plain(value): value for value in found}.values())


def arguments(tool: Json, known: Known) -> list[str]:
    """Those that are no id and have a known value, first the ones that the calls give."""
    params = tool.get("params", {})
    names = dict.fromkeys([*itertools.chain(*known.calls), *params])
    return [
        name
        for name in names
        if name in params
        and name not in ids(tool)
        and uses(tool["request"], name)
        and values(tool, known, name)
    ]


def bare(tool: Json, known: Known) -> Json:
    params = tool.get("params", {})
    given = known.calls[0].items()
    return {name: v for name, v in given if params.get(name, {}).get("required")}


def varying(tool: Json, known: Known, name: str) -> list[Json]:
    return [bare(tool, known) | {name: v} for v in values(tool, known, name)[:3]]


def reading(tool: Json, **changes: object) -> Json:
    return tool | {"result": tool["result"] | changes}


def listing_of(tool: Json, at: str, fields: Json) -> Json:
    form = "html" if is_markup(tool) else tool["result"]["format"]
    result = {"format": form, "shape": "rows", "at": at, "fields": fields}
    return tool | {"result": result}


def another_list(tool: Json, known: Known) -> Breaks:
    lines = known.outline.get("other_lists", []) if is_listing(tool) else []
    for found in filter(None, map(OTHER_LIST.fullmatch, lines)):
        at, first = found.groups()
        has_members = not is_markup(tool) and first.startswith("{")
        if at != tool["result"].get("at"):
            broken = listing_of(tool, at, {} if has_members else {"title": {"at": ""}})
            yield Break(f"rows at {at}", broken, alike(known.calls), OTHER_ROWS)


def menu(tool: Json, known: Known) -> Breaks:
    if is_listing(tool) and is_markup(tool):
        fields = {"title": {"at": ""}, "url": {"at": "", "attribute": "href"}}
        broken = listing_of(tool, MENUS, fields)
        yield Break("the menus' links", broken, alike(known.calls), OTHER_ROWS)


def part_of_list(tool: Json, known: Known) -> Breaks:
    if not is_listing(tool):
        return
    at, calls = tool["result"].get("at", ""), alike(known.calls)
    if tool["result"]["format"] == "html":
        yield Break("odd rows", reading(tool, at=f"{at}:nth-child(odd)"), calls)
    elif tool["result"]["format"] == "table":
        rows = f"{at} > tbody > tr:nth-child(odd)"
        cells = {f"cell_{n}": {"at": f":is(td, th):nth-child({n})"} for n in (1, 2, 3)}
        yield Break("odd rows", listing_of(tool, rows, cells), calls, OTHER_ROWS)
    else:
        for name, value in (known.rows or [{}])[0].items():
            place = tool["result"].get("fields", {}).get(name, {}).get("at", f"/{name}")
            if isinstance(value, list) and value:
                nested = f"{at}/0{place.partition('/*')[0]}"
                fields = {} if isinstance(value[0], dict) else {name: {"at": ""}}
                broken = listing_of(tool, nested, fields)
                yield Break(f"rows at {nested}", broken, calls, OTHER_ROWS)


def is_view_of(other: Json, tool: Json) -> bool:
    """Whether it shows the same record in another way, as its history or its source does."""
    own: str = tool["request"]["path"]
    kind = own.partition("{{")[0]
    return "{{" in own and kind == other["request"]["path"].partition("{{")[0]


def another_kind_of_record(tool: Json, known: Known) -> Breaks:
    for other in known.others if ids(tool) else []:
        is_elsewhere = other["request"]["path"] != tool["request"]["path"]
        fits = len(ids(other)) == len(other.get("params", {})) == len(ids(tool))
        if is_elsewhere and fits and not is_view_of(other, tool):
            request = renamed(other["request"], dict(zip(ids(other), ids(tool))))
            params = {name: tool["params"][name] for name in ids(tool)}
            parts = {"params": params, "request": request, "result": other["result"]}
            calls = alike(varying(tool, known, ids(tool)[0]))
            yield Break(f"the path of {other['name']}", tool | parts, calls)


def id_from_another_field(tool: Json, known: Known) -> Breaks:
    suppliers, rows = tool["proof"].get("suppliers"), known.supplied[:3]
    if not suppliers or not rows or [*suppliers[0]["fields"]] != ids(tool)[:1]:
        return
    ((name, own),) = suppliers[0]["fields"].items()
    for other in omit(rows[0], own):
        pairs = [(row.get(own), row.get(other)) for row in rows]
        if any(a is None or a == b or type(a) is not type(b) for a, b in pairs):
            continue
        supplier = suppliers[0] | {"fields": {name: other}}
        param = tool["params"][name] | {
            "description": f"The {other} of a row from {supplier['tool']}.",
            "examples": [b for _, b in pairs],
        }
        broken = tool | {
            "params": tool["params"] | {name: param},
            "proof": tool["proof"] | {"suppliers": [supplier]},
        }
        call = bare(tool, known)
        trials = [(call | {name: a}, call | {name: b}) for a, b in pairs]
        yield Break(f"{name} from the field {other}", broken, trials)


def ignored_id(tool: Json, known: Known) -> Breaks:
    for name in ids(tool):
        example = sent(tool["params"][name], values(tool, known, name)[0])
        request = frozen(tool["request"], name, example)
        broken = tool | {"request": with_query(request, {IDLE_KEY: slot(name)})}
        calls = alike(varying(tool, known, name) + known.calls)
        yield Break(f"{name} is always {example}", broken, calls)


def ignored_argument(tool: Json, known: Known) -> Breaks:
    for name in arguments(tool, known):
        example = sent(tool["params"][name], values(tool, known, name)[0])
        broken = tool | {"request": idle(tool["request"], name, example)}
        yield Break(f"{name} does nothing", broken, alike(varying(tool, known, name)))


def crossed_labels(tool: Json, known: Known) -> Breaks:
    for name in arguments(tool, known):
        param = tool["params"][name]
        labels = (param.get("enum") or [*param.get("wire", {})])[:2]
        if len(labels) == 2:
            a, b = labels
            crossed = {plain(a): sent(param, b), plain(b): sent(param, a)}
            param = param | {"wire": param.get("wire", {}) | crossed}
            broken = tool | {"params": tool["params"] | {name: param}}
            given = [[v] if param["type"] == "list" else v for v in labels]
            calls = alike([bare(tool, known) | {name: value} for value in given])
            yield Break(f"{name}: {a} and {b}", broken, calls)


def swapped_arguments(tool: Json, known: Known) -> Breaks:
    for a, b in itertools.combinations(ids(tool) + arguments(tool, known), 2):
        if tool["params"][a]["type"] == tool["params"][b]["type"]:
            broken = tool | {"request": renamed(tool["request"], {a: b, b: a})}
            calls = varying(tool, known, a)[:2] + varying(tool, known, b)[:2]
            yield Break(f"{a} and {b}", broken, alike(calls))


def is_search(tool: Json, name: str) -> bool:
    told = tool["params"][name].get("description", "")
    return bool(SEARCH_NAME.fullmatch(name)) or "to search for" in told


def freeze(tool: Json, known: Known, name: str) -> Break:
    """An argument becomes a constant, of which the description says nothing."""
    param, value = tool["params"][name], values(tool, known, name)[0]
    named = rf"(?<!\w)({re.escape(name)}|{re.escape(plain(value))})(?!\w)"
    sentences = re.split(r"(?<=\.) ", tool["description"])
    kept = [one for one in sentences if not re.search(named, one, re.IGNORECASE)]
    calls = [omit(call, name) for call in tool["proof"].get("calls", [])]
    broken = tool | {
        "description": " ".join(["Lists all of them.", *kept]),
        "params": omit(tool["params"], name),
        "request": frozen(tool["request"], name, sent(param, value)),
        "proof": tool["proof"] | {"calls": calls},
    }
    asked = varying(tool, known, name) if param.get("required") else [bare(tool, known)]
    trials = [(call, omit(call, name)) for call in asked]
    return Break(f"{name} is always {value}", broken, trials, ROWS)


def frozen_filter(tool: Json, known: Known) -> Breaks:
    for name in arguments(tool, known) if is_listing(tool) else []:
        if not is_search(tool, name) and not tool["params"][name].get("required"):
            yield freeze(tool, known, name)


def frozen_search(tool: Json, known: Known) -> Breaks:
    for name in arguments(tool, known) if is_listing(tool) else []:
        if is_search(tool, name):
            yield freeze(tool, known, name)


def one_to_a_page(template: Any) -> Any:
    if not isinstance(template, dict):
        return template
    return {
        key: type(value)(1)
        if SIZE_KEY.fullmatch(key) and str(value).isdigit()
        else one_to_a_page(value)
        for key, value in template.items()
    }


def page_size_of_one(tool: Json, known: Known) -> Breaks:
    broken = tool | {"request": one_to_a_page(tool["request"])}
    for name, param in tool.get("params", {}).items():
        if SIZE_KEY.fullmatch(name) and param["type"] == "integer":
            broken["params"] = broken["params"] | {name: param | {"default": 1}}
    if broken == tool:  # the site may take a size that the tool does not send
        offered = re.findall(r"(\w+)=", " ".join(known.outline.get("forms", [])))
        key = next(filter(SIZE_KEY.fullmatch, offered), "limit")
        broken["request"] = with_query(tool["request"], {key: "1"})
    if is_listing(tool):
        if "size" in tool.get("paging", {}):
            broken = paged(broken, size=1)
        yield Break("one row to a page", broken, alike(known.calls), ONE_ROW)


def paged(tool: Json, **changes: object) -> Json:
    return tool | {"paging": tool["paging"] | changes}


def next_page(tool: Json) -> tuple[str, Any]:
    """The kind of a tool's paging, and its setting."""
    way = tool.get("paging", {}).get("next", "")
    return (way, None) if isinstance(way, str) else next(iter(way.items()))


def lost_last_page(tool: Json, known: Known) -> Breaks:
    kind, _ = next_page(tool)
    if not kind:
        return
    request, calls = tool["request"], alike(known.calls)
    if (first := tool["paging"].get("first")) is None:
        request, first = dropped(request, "cursor"), 1
    unpaged = omit(tool, "paging") | {
        "request": frozen(request, "cursor", first),
        "result": omit(tool["result"], "total"),
    }
    yield Break("no paging", unpaged, calls, ROWS)
    if kind in ("token", "last_row", "link_at"):
        yield Break(f"a wrong {kind}", paged(tool, next={kind: "/zqx"}), calls, ROWS)
    for line in known.outline.get("beside", []):
        if (flag := line.removesuffix("=false")) not in (
            line,
            tool["paging"].get("more"),
        ):
            yield Break(f"{flag} as the flag", paged(tool, more=flag), calls, ROWS)


def lost_first_page(tool: Json, known: Known) -> Breaks:
    (kind, setting), calls = next_page(tool), alike(known.calls)
    second = dict(parse_qsl(urlsplit(known.outline.get("next_page", "")).query))
    how = "it begins at the second page"
    if kind == "page":
        start = setting["start"] + 1
        later = paged(tool, next={"page": {"start": start}})
        yield Break(how, paged(later, first=start), calls, ROWS)
        if tool["paging"].get("first") is None:
            yield Break("it skips the second page", later, calls, ROWS)
    elif kind == "offset":
        size = tool["paging"].get("size") or len(known.rows)
        yield Break(how, paged(tool, first=size), calls, ROWS)
    elif kind == "link_param" and setting in second:
        yield Break(how, paged(tool, first=second[setting]), calls, ROWS)
    elif kind == "link" and (own := omit(second, *tool["request"].get("query", {}))):
        yield Break(
            how, tool | {"request": with_query(tool["request"], own)}, calls, ROWS
        )


def idle_paging_key(tool: Json, known: Known) -> Breaks:
    kind, _ = next_page(tool)
    if kind:
        request = idle(tool["request"], "cursor", tool["paging"].get("first", 1))
        broken = tool | {"request": request}
        if kind in ("link", "link_at"):
            broken = paged(broken, next={"page": {"start": 1}})
        yield Break(f"the page goes in {IDLE_KEY}", broken, alike(known.calls), ROWS)


def dead_field(tool: Json, known: Known) -> Breaks:
    fields = tool["result"].get("fields", {})
    shown = [name for name, one in fields.items() if not one.get("extra")]
    for name in dict.fromkeys(shown[-1:] + shown[:1]):
        dead = fields[name] | {"at": "span.zqx" if is_markup(tool) else "/zqx"}
        broken = reading(tool, fields=fields | {name: dead})
        yield Break(f"{name} finds nothing", broken, alike(known.calls), NO_FIELD)


KINDS: dict[str, Callable[[Json, Known], Breaks]] = {
    "another list": another_list,
    "a menu": menu,
    "part of the list": part_of_list,
    "another kind of record": another_kind_of_record,
    "id from another field": id_from_another_field,
    "ignored id": ignored_id,
    "ignored argument": ignored_argument,
    "crossed labels": crossed_labels,
    "swapped arguments": swapped_arguments,
    "frozen filter": frozen_filter,
    "frozen search word": frozen_search,
    "page size of 1": page_size_of_one,
    "lost last page": lost_last_page,
    "lost first page": lost_first_page,
    "idle paging key": idle_paging_key,
    "dead field": dead_field,
}


def as_written(tool: Json) -> Json:
    """Without what only a proof of the right tool could tell its author."""
    kept = ("calls", "suppliers", "narrowing_cookies")
    proof = {key: tool["proof"][key] for key in kept if key in tool["proof"]}
    return omit(tool, "evidence") | {
        "params": {n: omit(p, "proof") for n, p in tool.get("params", {}).items()},
        "proof": proof | {"verdict": "observed", "of": ""},
    }


def breaks_of(tool: Json, known: Known) -> Iterator[tuple[str, Break]]:
    for kind, make in KINDS.items():
        for one in itertools.islice(make(tool, known), PER_KIND):
            yield kind, Break(one.how, as_written(one.tool), one.trials, one.shown_by)
