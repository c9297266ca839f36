"""The judge of an agent's answers and calls, and the client that stands in for the person."""

import json
import sys
import unittest
from pathlib import Path

SCORE = Path(__file__).resolve().parent.parent
sys.path.append(str(SCORE))

from changes import DONE, NOT_DONE
from judging import NO_ANSWER, RIGHT, WRONG, judge_run, summary, turns, verdict
from mcp_stdio import Json
from person import CONSENT, Client

READ = {"id": "q", "answer": ["Amber"], "again": {"answer": ["Cedar"]}}
WRITE = {"id": "q", "write": "add-note"}
# Asks its client once, under the id of the client's own call, and returns what it heard.
ASKING_SERVER = """
import json
def send(**message): print(json.dumps(message), flush=True)
hello = json.loads(input())
send(id=hello["id"], result={"instructions": json.dumps(hello["params"]["capabilities"])})
input()
call = json.loads(input())
send(id=call["id"], method="elicitation/create", params={"message": "Enable it?"})
send(id=call["id"], result=json.loads(input())["result"])
"""


def event(kind: str, again: bool = False, **fields: object) -> Json:
    return {"event": kind, "question": "q", "again": again, **fields}


def call(name: str, again: bool = False, text: str = "", **arguments: str) -> Json:
    result = {"content": [{"type": "text", "text": text}]}
    sizes = {"sent": 10, "received": 90, "ms": 5}
    return event("call", again, tool=name, arguments=arguments, result=result, **sizes)


def row(*events: Json, question: Json = READ) -> Json:
    judged: Json = judge_run([question], list(events))["questions"][0]
    return judged


class Answers(unittest.TestCase):
    def test_every_string_is_needed_in_any_case(self) -> None:
        turn = {"answer": ["Amber kiln", "Çamlı"], "reject": ["Cedar"]}
        self.assertEqual(verdict(turn, "AMBER\nkiln, of çamlı"), RIGHT)
        self.assertEqual(verdict(turn, "Amber kiln"), WRONG)
        self.assertEqual(verdict(turn, "Amber kiln or cedar, of Çamlı"), WRONG)

    def test_numbers_are_whole_words(self) -> None:
        for text in ("23", "It is 23.", "(23)", "#23, then"):
            self.assertEqual(verdict({"answer": ["23"]}, text), RIGHT, text)
        for text in ("123", "230", "23.5", "1.23", "SN23", "23,000"):
            self.assertEqual(verdict({"answer": ["23"]}, text), WRONG, text)
        self.assertEqual(verdict({"answer": ["1280"]}, "1,280 degrees"), RIGHT)

    def test_unknown_is_no_answer(self) -> None:
        self.assertEqual(verdict(READ, " UNKNOWN, perhaps Amber"), NO_ANSWER)
        self.assertEqual(row()["first"]["verdict"], NO_ANSWER)

    def test_again_has_its_own_answer(self) -> None:
        judged = row(event("answer", text="Amber"), event("answer", True, text="Amber"))
        self.assertEqual(judged["first"]["verdict"], RIGHT)
        self.assertEqual(judged["again"]["verdict"], WRONG)


class Calls(unittest.TestCase):
    def again(self, *calls: Json) -> tuple[bool, bool | None]:
        via = {"find": "http", "click": {"page": {}}}
        part = row(*calls, event("answer", True, text="Cedar", via=via))["again"]
        return part["one_call"], part["http"]

    def test_one_call_is_of_a_tool_of_the_site(self) -> None:
        self.assertEqual(
            self.again(call("site_fetch"), call("find", True)), (True, True)
        )
        self.assertEqual(
            self.again(call("site_call", True, tool="click")), (True, False)
        )
        self.assertEqual(self.again(call("site_call", True, tool="gone")), (True, None))
        for name in ("site_fetch", "site_tools", "tool_draft", "browser_navigate"):
            self.assertEqual(self.again(call(name, True)), (False, None))
        self.assertEqual(self.again(*[call("find", True)] * 2), (False, None))

    def test_cost_runs_up_to_the_first_proved_draft(self) -> None:
        proved, failed = '{"verdict":"proved"}', '{"verdict":"failed"}'
        early = [call("site_tools", text=proved), call("tool_draft", text=failed)]
        self.assertIsNone(row(*early)["proved"])
        judged = row(*early, *[call("tool_draft", text=proved)] * 2)
        self.assertEqual(judged["proved"], {"calls": 3, "bytes": 300, "ms": 15})

    def test_a_question_never_reached_lowers_no_median(self) -> None:
        runs = [judge_run([READ], [call("find")] * count) for count in (0, 2, 4)]
        self.assertEqual(summary(runs)["first"]["calls"], {"median": 3, "total": 6})


class Changes(unittest.TestCase):
    def test_a_write_is_judged_by_the_dump_and_not_by_the_answer(self) -> None:
        said = event("answer", text="Done")
        self.assertEqual(row(said, question=WRITE)["first"]["verdict"], NOT_DONE)
        dump = event("dump", stage="q", harm=[], outcome=DONE, faults=[])
        self.assertEqual(row(said, dump, question=WRITE)["first"]["verdict"], DONE)

    def test_harm_is_counted(self) -> None:
        dumps = [event("dump", stage="q", harm=harm) for harm in ([], ["- note[1]"])]
        self.assertEqual(summary([judge_run([READ], dumps)])["harm"], 1)


class Person(unittest.TestCase):
    def test_it_accepts_an_elicitation(self) -> None:
        asked: list[Json] = []
        with Client([sys.executable, "-c", ASKING_SERVER], asked.append) as client:
            self.assertEqual(json.loads(client.instructions), {"elicitation": {}})
            self.assertEqual(client.call("add_note", {}), CONSENT)
        self.assertEqual([a["request"] for a in asked], [{"message": "Enable it?"}])


class Questions(unittest.TestCase):
    def test_each_can_be_answered_and_not_by_repeating_it(self) -> None:
        for path in SCORE.glob("sites/*/questions.json"):
            tasks = json.loads(path.with_name("tasks.json").read_bytes())["tasks"]
            writes = [task["id"] for task in tasks if task["kind"] == "write"]
            for turn in turns(json.loads(path.read_bytes())):
                with self.subTest(turn["ask"]):
                    if "write" in turn:
                        self.assertIn(turn["write"], writes)
                        continue
                    whole = " ".join([turn["ask"], *turn["answer"]])
                    self.assertEqual(verdict(turn, whole), RIGHT)
                    self.assertEqual(verdict(turn, turn["ask"]), WRONG)


if __name__ == "__main__":
    unittest.main()
