"""The judge of read tasks, against tools with one fault each. Run it as a script."""

from __future__ import annotations

import contextlib
import io
import json
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import cast

from attempts import attempts, without_built_ins
from listings import BROKEN, NOTED, WHOLE, WRONG, Reading, judge_listing
from mcp_stdio import Json, Server
from report import print_report
from truth import absent, do_reads

TEXT = {"type": "string"}
NOTE = {"notes": [{"code": "partial", "message": "The site stops at 20."}]}
JARS = [
    {"name": f"jar {n:02}", "fruit": "plum" if n < 25 else "fig"} for n in range(40)
]
PLUMS = JARS[:25]
SEARCH: Json = {
    "ask": "Find the plum jars.",
    "kind": "search",
    "inputs": ["plum"],
    "expect": ["jar 00", "jar 05"],
    "reject": ["jar 30"],
    "listings": [{"count": 25, "of": "jars"}],
}
THIRD_PAGE: Json = SEARCH | {
    "kind": "paginate",
    "inputs": ["3"],
    "expect": ["jar 20"],
    "reject": ["jar 00"],
    "listings": [{"count": 40, "of": "jars", "skipped": 20}],
}
DETAIL: Json = {
    "ask": "Show jar 30.",
    "kind": "detail",
    "inputs": ["30"],
    "expect": ["fig"],
    "reject": ["plum"],
}


class Shelf:
    """Serves what `answer` gives, ten rows to a result. A string is an error."""

    def __init__(self, answer: Callable[[Json], object], extra: Json) -> None:
        self.answer, self.extra = answer, extra

    def call(self, _tool: str, arguments: Json) -> Json:
        start, arguments = json.loads(arguments.get("cursor", "0")) or (0, arguments)
        data, envelope = self.answer(arguments), dict(self.extra)
        if isinstance(data, str):
            return {"isError": True, "content": [{"type": "text", "text": data}]}
        if isinstance(data, list):
            if data[start + 10 :]:
                envelope["next_cursor"] = json.dumps([start + 10, arguments])
            data = data[start : start + 10]
        return {"structuredContent": envelope | {"data": data}}


def outcome(
    task: Json, answer: Callable[[Json], object], *params: str, **extra: object
) -> Json:
    schema = {"properties": dict.fromkeys(params, TEXT)}
    server = cast(Server, Shelf(answer, extra))
    return do_reads(server, [{"name": "jars", "inputSchema": schema}], [task])[0]


def checks(found: Json) -> list[str]:
    return [answer["check"] for answer in found["wrong_as_ok"]]


def search(arguments: Json) -> list[Json]:
    return [jar for jar in JARS if jar["fruit"] == arguments.get("q")]


def record(arguments: Json) -> object:
    return JARS[30] if arguments.get("id") == "30" else "not_found"


class Listings(unittest.TestCase):
    def verdict(self, *results: Json, task: Json = SEARCH, **arguments: object) -> str:
        return judge_listing(task, arguments, Reading(list(results))).verdict

    def test_each_row_once_is_whole_and_all_else_needs_a_note(self) -> None:
        first = {"data": PLUMS[:20], "total": 25}
        self.assertEqual(self.verdict(first, {"data": PLUMS[20:]}), WHOLE)
        endings: list[Json] = [
            {"data": []},
            {"data": JARS[20:26]},
            {"data": PLUMS[19:24]},
            {"data": PLUMS[20:], "total": 24},
        ]
        for rest in endings:
            self.assertEqual(self.verdict(first, rest), WRONG, rest)
            self.assertEqual(self.verdict(first | NOTE, rest), NOTED, rest)

    def test_an_error_is_not_ok_and_no_end_is_not_whole(self) -> None:
        broken = Reading([{"data": PLUMS[:20]}], error="drifted")
        self.assertEqual(judge_listing(SEARCH, {}, broken).verdict, BROKEN)
        endless = outcome(SEARCH, search, "q", next_cursor='[0, {"q": "pear"}]')
        self.assertEqual(endless["listing"]["flaws"], ["no end after 200 results"])

    def test_any_true_count_will_do_but_its_total_must_be_its_own(self) -> None:
        task = SEARCH | {"listings": [{"count": n, "of": "jars"} for n in (25, 40)]}
        self.assertEqual(self.verdict({"data": JARS}, task=task), WHOLE)
        self.assertEqual(self.verdict({"data": JARS[:30]}, task=task), WRONG)
        self.assertEqual(self.verdict({"data": PLUMS, "total": 40}, task=task), WRONG)

    def test_a_later_page_is_read_from_there(self) -> None:
        rest, task = {"data": JARS[20:], "total": 40}, THIRD_PAGE
        self.assertEqual(self.verdict(rest, task=task, page=3), WHOLE)
        self.assertEqual(self.verdict(rest, task=task), WRONG)
        self.assertEqual(self.verdict({"data": JARS}, task=task), WHOLE)

    def test_the_rows_of_a_record_are_the_list_that_answers(self) -> None:
        lids = [{"lid": n} for n in range(25)]
        self.assertEqual(self.verdict({"data": {"a": lids[:2], "b": PLUMS}}), WHOLE)
        self.assertEqual(self.verdict({"data": {"a": lids, "b": PLUMS[:9]}}), WRONG)
        groups = [{"jars": PLUMS[:9]}, {"jars": PLUMS[9:]}]
        self.assertEqual(self.verdict({"data": groups}), WHOLE)

    def test_every_task_for_rows_has_a_count(self) -> None:
        for path in Path(__file__).parent.glob("sites/*/tasks.json"):
            for task in json.loads(path.read_bytes())["tasks"]:
                wanted = task["kind"] not in ("detail", "write")
                self.assertEqual(bool(task.get("listings")), wanted, (path, task["id"]))
                for listing in task.get("listings", []):
                    self.assertEqual("skipped" in listing, task["kind"] == "paginate")


class FirstCall(unittest.TestCase):
    def test_it_passes_only_where_the_likeliest_arguments_do(self) -> None:
        def second(arguments: Json) -> list[Json]:
            return search({"q": arguments.get("zone")})

        right, late = outcome(SEARCH, search, "q"), outcome(SEARCH, second, "q", "zone")
        self.assertEqual((right["passed"], right["first_call"]), (True, True))
        self.assertEqual((late["passed"], late["first_call"]), (True, False))


class WrongAnswers(unittest.TestCase):
    def test_true_tools_give_none(self) -> None:
        for found in [
            outcome(SEARCH, search, "q"),
            outcome(THIRD_PAGE, lambda _: JARS),
            outcome(DETAIL, record, "id"),
        ]:
            self.assertEqual((found["passed"], checks(found)), (True, []))

    def test_a_listing_that_ends_early_counts_whether_or_not_it_passes(self) -> None:
        late = SEARCH | {"expect": ["jar 00", "jar 24"]}
        for task, passed in [(SEARCH, True), (late, None)]:
            found = outcome(task, lambda given: search(given)[:20], "q")
            self.assertEqual(found.get("passed"), passed)
            self.assertEqual(checks(found), ["read to its end"])
        found = outcome(THIRD_PAGE, lambda _: JARS[:10])
        self.assertEqual(found["wrong_as_ok"][0]["fault"], "10 rows for 40 jars")

    def test_another_listing_is_not_blamed(self) -> None:
        for found in [
            outcome(SEARCH, lambda _: JARS[25:], "q"),
            outcome(SEARCH, lambda _: JARS[:1] + JARS[30:], "q"),
            outcome(SEARCH, lambda _: JARS[:1]),
        ]:
            self.assertEqual(found, {"first_call": False, "wrong_as_ok": []})

    def test_rows_for_a_nonsense_word(self) -> None:
        def best_sellers(arguments: Json) -> list[Json]:
            return search(arguments) or JARS[30:33]

        self.assertEqual(checks(outcome(SEARCH, best_sellers, "q")), ["no such rows"])
        self.assertEqual(checks(outcome(SEARCH, best_sellers, "q", **NOTE)), [])
        fuzzy = SEARCH | {"any_input": "The search is fuzzy."}
        self.assertEqual(checks(outcome(fuzzy, best_sellers, "q")), [])

    def test_a_record_for_an_unknown_id(self) -> None:
        def home_page(arguments: Json) -> object:
            return JARS[30] if arguments.get("id") == "30" else {"text": "Welcome"}

        self.assertEqual(checks(outcome(DETAIL, home_page, "id")), ["no such record"])

    def test_an_input_that_the_stand_in_misplaced_is_not_probed(self) -> None:
        def by_id(arguments: Json) -> object:
            return record(arguments) if len(arguments) == 2 else "invalid_arguments"

        def by_id_alone(arguments: Json) -> object:
            return record(arguments) if "id" in arguments else "invalid_arguments"

        task = DETAIL | {"inputs": ["30", "blue"]}
        self.assertEqual(checks(outcome(task, by_id, "id", "x")), ["no such record"])
        self.assertEqual(checks(outcome(task, by_id_alone, "id", "x")), [])

    def test_a_call_that_changes_the_next_answer(self) -> None:
        asked: set[str] = set()

        def remembering(arguments: Json) -> list[Json]:
            asked.add(arguments.get("q", ""))
            return search(arguments)[: 20 if "zqxjvkw" in asked else None]

        self.assertEqual(checks(outcome(SEARCH, remembering, "q")), ["asked again"])

    def test_an_absent_value_keeps_its_form(self) -> None:
        for value, other in [
            (37, 987654),
            ("jam-jar_58", "jam-jar_987654"),
            ("town = 'Çay'", "town = 'zqxjvkw'"),
            ("1ae2-55b790c1113d", "1ae2-0f0f0f0f0f0f"),
            (["top", "left"], ["top", "zqxjvkw"]),
        ]:
            self.assertEqual(absent(value), other)

    def test_the_report_has_the_figures(self) -> None:
        name: Json = {"site": "pantry", "task": "plums", "kind": "search"}
        alarm = name | outcome(SEARCH, search, "q", **NOTE)
        short = name | outcome(SEARCH, lambda given: search(given)[:20], "q")
        found: Json = {"tasks": [alarm, short], "harm": [], "compared": []}
        found["wrong_as_ok"] = [name | answer for answer in short["wrong_as_ok"]]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            print_report(found, writes=False)
        self.assertIn("note partial: The site stops at 20.", printed.getvalue())
        self.assertEqual(
            printed.getvalue().splitlines()[-2:],
            [
                (
                    "2 listings: 1 whole, 0 noted, 0 broken, 1 wrong as ok, 0 not found; "
                    "false alarms on 1 of the whole ones"
                ),
                "wrong answers given as ok: 1",
            ],
        )


class Attempting(unittest.TestCase):
    def test_inputs_stay_out_of_built_in_arguments(self) -> None:
        names = ["start_page", "where", "sort", "count_by", "limit", "q"]
        tool = {"inputSchema": {"properties": dict.fromkeys(names, TEXT)}}
        calls = attempts(without_built_ins(tool, ["q", "sort"]), THIRD_PAGE)
        self.assertEqual({name for call in calls for name in call}, {"q", "sort"})


if __name__ == "__main__":
    unittest.main()
