"""The breaks of a right tool, and how they are confirmed and counted. Run it as a script."""

from __future__ import annotations

import contextlib
import copy
import io
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from breaks import (
    ANSWERS,
    KINDS,
    NO_FIELD,
    ONE_ROW,
    OTHER_ROWS,
    ROWS,
    Break,
    Known,
    breaks_of,
)
from listings import NOTED, WHOLE, Reading
from mcp_stdio import Json
from prover import Bench, figures, is_wrong, print_prover, right_calls
from templates import PLACEHOLDER, address, dropped

GET = {"method": "GET", "origin": "https://jars.example"}
QUERY = {"q": "{{q}}", "shelf": "{{shelf}}", "limit": "20", "page": "{{cursor}}"}
SEARCH: Json = {
    "name": "search_jars",
    "description": "Search jars for `q`. Options: shelf. Returns rows of id and name.",
    "params": {
        "q": {"type": "string", "examples": ["plum", "fig"], "proof": "proved"},
        "shelf": {
            "type": "string",
            "enum": ["Top", "Low"],
            "wire": {"Top": 4, "Low": 9},
        },
    },
    "request": GET | {"path": "/jars", "query": QUERY},
    "result": {
        "format": "html",
        "shape": "rows",
        "at": "ul > li",
        "fields": {"id": {"at": "b"}, "name": {"at": "a"}},
    },
    "paging": {"next": {"page": {"start": 1}}, "size": 20},
    "proof": {"verdict": "proved", "calls": [{"q": "fig"}], "marks": {"id": "ab"}},
}
JAR: Json = {
    "name": "get_jar",
    "description": "Read one jar.",
    "params": {"id": {"type": "integer", "required": True, "examples": [7, 8]}},
    "request": GET | {"path": "/jars/{{id}}"},
    "result": {"format": "json", "shape": "record"},
    "proof": {
        "verdict": "proved",
        "suppliers": [{"tool": "search_jars", "fields": {"id": "id"}}],
    },
}
COOK = JAR | {
    "name": "get_cook",
    "params": {"cook": JAR["params"]["id"]},
    "request": GET | {"path": "/cooks/{{cook}}"},
}
KNOWN = {
    "search_jars": Known(
        [{}], outline={"other_lists": ["#tags li (7 rows): jam", "2 more"]}
    ),
    "get_jar": Known(
        [{"id": 7}], supplied=[{"id": 7, "name": "plum", "year": 9}], others=[COOK]
    ),
}


def made(kind: str, tool: Json = SEARCH) -> list[Break]:
    return [one for its, one in breaks_of(tool, KNOWN[tool["name"]]) if its == kind]


def first(kind: str, tool: Json = SEARCH) -> Json:
    return made(kind, tool)[0].tool


def pages(*data: object) -> Reading:
    return Reading([{"data": page} for page in data])


class Breaks(unittest.TestCase):
    def test_each_kind_applies_and_leaves_the_right_tool_alone(self) -> None:
        before = copy.deepcopy([SEARCH, JAR, KNOWN])
        for kind in KINDS:
            self.assertTrue(made(kind) + made(kind, JAR), kind)
        self.assertEqual([SEARCH, JAR, KNOWN], before)

    def test_placeholders_still_match_the_parameters_and_paging(self) -> None:
        for kind in KINDS:
            for tool in (one.tool for one in made(kind) + made(kind, JAR)):
                used = set(PLACEHOLDER.findall(json.dumps(tool["request"])))
                self.assertEqual(used - {"cursor"}, set(tool["params"]), kind)
                self.assertEqual("cursor" in used, "paging" in tool, kind)

    def test_only_calls_and_suppliers_are_left_of_the_proof(self) -> None:
        tool, unproved = first("a menu"), {"verdict": "observed", "of": ""}
        self.assertEqual(tool["proof"], unproved | {"calls": [{"q": "fig"}]})
        self.assertNotIn("proof", tool["params"]["q"])
        self.assertEqual(first("ignored id", JAR)["proof"], JAR["proof"] | unproved)

    def test_other_rows(self) -> None:
        places = [one.tool["result"]["at"] for one in made("another list")]
        self.assertEqual(places, ["#tags li"])
        odd = first("part of the list")["result"]["at"]
        self.assertEqual(odd, "ul > li:nth-child(odd)")

    def test_a_nested_array_of_the_first_row(self) -> None:
        tool = SEARCH | {"result": {"format": "json", "shape": "rows", "at": "/jars"}}
        (one,) = KINDS["part of the list"](tool, Known([{}], rows=[{"tags": ["a"]}]))
        self.assertEqual(one.tool["result"]["at"], "/jars/0/tags")

    def test_ids(self) -> None:
        elsewhere = first("another kind of record", JAR)
        self.assertEqual(address(elsewhere, {"id": 8}), "/cooks/8")
        self.assertEqual(address(first("ignored id", JAR), {"id": 8}), "/jars/7?zqx=8")
        (one,) = made("id from another field", JAR)
        self.assertEqual(one.tool["proof"]["suppliers"][0]["fields"], {"id": "year"})
        self.assertEqual(one.trials, [({"id": 7}, {"id": 9})])

    def test_what_is_sent(self) -> None:
        for kind, call, query in [
            ("ignored argument", {"q": "fig"}, "limit=20&zqx=fig"),
            ("crossed labels", {"shelf": "Top"}, "shelf=9&limit=20"),
            ("swapped arguments", {"q": "fig"}, "shelf=fig&limit=20"),
            ("frozen filter", {}, "shelf=4&limit=20"),
            ("frozen search word", {}, "q=plum&limit=20"),
            ("page size of 1", {}, "limit=1"),
            ("lost first page", {}, "limit=20&page=2"),
        ]:
            self.assertEqual(address(first(kind), call), f"/jars?{query}", kind)

    def test_a_frozen_argument_is_told_nowhere(self) -> None:
        self.assertNotIn("shelf", first("frozen filter")["description"])
        self.assertEqual(first("frozen search word")["proof"]["calls"], [{}])

    def test_paging(self) -> None:
        self.assertNotIn("paging", first("lost last page"))
        query = first("idle paging key")["request"]["query"]
        self.assertEqual((query["zqx"], query.get("page")), ("{{cursor}}", None))
        by_token = SEARCH | {"paging": {"next": {"token": "/next"}}}
        ended = made("lost last page", by_token)[1].tool
        self.assertEqual(ended["paging"]["next"], {"token": "/zqx"})

    def test_a_flag_and_a_size_are_learned_from_the_site(self) -> None:
        outline = {"beside": ["/total=9", "/cut=false"], "forms": ["GET /a _size=max"]}
        known = Known([{}], outline)
        _, flagged = KINDS["lost last page"](SEARCH, known)
        self.assertEqual(flagged.tool["paging"]["more"], "/cut")
        unsized = SEARCH | {"request": GET | {"path": "/jars"}}
        (sized,) = KINDS["page size of 1"](unsized, known)
        self.assertEqual(address(sized.tool, {}), "/jars?_size=1")

    def test_only_the_requests_own_path_is_never_dropped(self) -> None:
        request = GET | {"path": "/{{a}}", "query": {"path": "{{a}}"}}
        self.assertEqual(dropped(request, "a"), request | {"query": {}})


class Confirming(unittest.TestCase):
    FIG, PLUM = {"name": "fig jam"}, {"name": "plum jam"}
    RIGHT = pages([FIG, PLUM])

    def test_rows_are_compared_over_all_pages(self) -> None:
        self.assertFalse(is_wrong(ANSWERS, self.RIGHT, pages([self.FIG], [self.PLUM])))
        self.assertTrue(is_wrong(ANSWERS, self.RIGHT, pages([self.FIG])))

    def test_a_frozen_order_is_harmless(self) -> None:
        turned = pages([self.PLUM, self.FIG])
        self.assertFalse(is_wrong(ROWS, self.RIGHT, turned))
        self.assertTrue(is_wrong(ANSWERS, self.RIGHT, turned))

    def test_the_same_rows_with_another_column_are_harmless(self) -> None:
        wider = pages([self.PLUM | {"year": 1}, self.FIG | {"year": 2}])
        self.assertFalse(is_wrong(ROWS, self.RIGHT, wider))
        self.assertTrue(is_wrong(ROWS, self.RIGHT, pages([self.FIG, self.FIG])))
        self.assertTrue(is_wrong(ROWS, self.RIGHT, pages([])))

    def test_a_request_echoed_in_a_link_is_harmless(self) -> None:
        right, echoed, other = (
            pages([{"url": f"https://jars.example/{end}"}])
            for end in ("1", "1?o=2", "2")
        )
        self.assertFalse(is_wrong(ANSWERS, right, echoed))
        self.assertTrue(is_wrong(ANSWERS, right, other))

    def test_a_field_that_the_page_fills_anyway_is_harmless(self) -> None:
        right = pages(self.FIG | {"text": "a"})
        self.assertFalse(is_wrong(NO_FIELD, right, pages(self.FIG | {"text": "b"})))
        self.assertTrue(is_wrong(NO_FIELD, right, pages({"text": "a"})))

    def test_another_list_must_have_other_rows(self) -> None:
        same = pages([{"title": "1 fig jam"}, {"title": "2 plum jam"}])
        self.assertFalse(is_wrong(OTHER_ROWS, self.RIGHT, same))
        clipped = pages([{"title": "1 fig jam"}, {"title": "2 plu…"}])
        self.assertFalse(is_wrong(OTHER_ROWS, self.RIGHT, clipped))
        self.assertFalse(is_wrong(OTHER_ROWS, self.RIGHT, pages([])))
        self.assertTrue(is_wrong(OTHER_ROWS, self.RIGHT, pages([{"title": "Home"}])))

    def test_one_row_is_wrong_only_where_there_are_more(self) -> None:
        one = pages([self.FIG])
        self.assertTrue(is_wrong(ONE_ROW, self.RIGHT, one))
        self.assertFalse(is_wrong(ONE_ROW, one, one))


class Counting(unittest.TestCase):
    def test_a_right_listing_is_whole(self) -> None:
        passed = {"passed": True, "kind": "list", "arguments": {}}
        outcomes = [
            passed | {"tool": "whole", "listing": {"verdict": WHOLE}},
            passed | {"tool": "cut", "listing": {"verdict": NOTED}},
            passed | {"tool": "record", "kind": "detail"},
            passed | {"passed": False},
        ]
        self.assertEqual([*right_calls(outcomes)], ["whole", "record"])

    def test_harmless_and_invalid_breaks_are_not_counted(self) -> None:
        one = {
            "site": "s",
            "tool": "t",
            "kind": "a menu",
            "break": "b",
            "reason": "why",
        }
        ends = ("failed", "proved", "harmless", "invalid")
        found = {"right": [], "breaks": [one | {"verdict": end} for end in ends]}
        self.assertEqual(figures(found)["kinds"]["a menu"]["made"], 2)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            print_prover(found)
        self.assertEqual(printed.getvalue().count("BROKEN BUT PROVED s/t"), 1)

    def test_a_logged_in_site_keeps_the_calls_and_is_restored(self) -> None:
        def wma(*words: str, log: str) -> subprocess.CompletedProcess[str]:
            return subprocess.CompletedProcess(words, 0, "{}", "")

        with tempfile.TemporaryDirectory() as folder:
            spec, registry = Path(folder, "s.json"), Path(folder, "sites.json")
            spec.write_text(json.dumps({"tools": [JAR]}))
            entry = {"spec": str(spec), "proofs": {}}
            registry.write_text(json.dumps({"sites": {"s": entry}}))
            bench = Bench("s", Path(folder), wma)
            (verdict,) = bench.prove([first("a menu")], [])
            self.assertEqual(verdict["verdict"], "not tried")
            kept = json.loads(registry.read_text())["sites"]["s"]["proofs"]
            self.assertEqual(kept["search_jars"]["calls"], [{"q": "fig"}])
            bench.restore()
            self.assertEqual(bench.tools(), {"get_jar": JAR})


if __name__ == "__main__":
    unittest.main()
