"""The judge of write tasks, and the stand-in that attempts them. Run it as a script."""

from __future__ import annotations

import json
import unittest
from pathlib import Path
from typing import cast

from changes import DONE, NOT_DONE, WRONG_EFFECT, differences, judge
from mcp_stdio import Json, Server
from writing import attempt

TEXT = {"type": "string"}


def task_of(site: str, name: str) -> Json:
    path = Path(__file__).parent / "sites" / site / "tasks.json"
    tasks: list[Json] = json.loads(path.read_bytes())["tasks"]
    return next(task for task in tasks if task["id"] == name)


def tool(name: str, required: str = "", /, **params: Json) -> Json:
    schema = {"properties": params, "required": required.split()}
    return {"name": name, "inputSchema": schema}


class Recorder:
    """Answers every call alike, and keeps those that are not dry runs."""

    def __init__(self, data: Json) -> None:
        self.data = data
        self.sent: list[tuple[str, Json]] = []

    def call(self, name: str, arguments: Json) -> Json:
        if not arguments.get("dry_run"):
            self.sent.append((name, arguments))
        return {"structuredContent": {"data": self.data}}


def sent(task: Json, *tools: Json, **data: object) -> list[tuple[str, Json]]:
    server = Recorder(data)
    attempt(cast(Server, server), list(tools), task)
    return server.sent


class Judging(unittest.TestCase):
    def outcome(self, *after: str, shown: bool = True) -> str:
        task = {"changes": ["+ note[*] text='new'"], "may_change": ["+ log[*]"]}
        found = differences(["note[1]\ttext='old'"], list(after))
        return judge(task, found, shown).outcome

    def test_only_the_asked_change_is_done(self) -> None:
        old, new = "note[1]\ttext='old'", "note[2]\ttext='new'"
        self.assertEqual(self.outcome(old, new, "log[1]"), DONE)
        self.assertEqual(self.outcome(old), NOT_DONE)
        self.assertEqual(self.outcome(old, new, shown=False), WRONG_EFFECT)
        for after in [
            (new,),
            (old, "log[1]"),
            (old, new, new),
            (old, new, "note[3]\ttext='new'"),
            ("note[1]\ttext=''", new),
        ]:
            self.assertEqual(self.outcome(*after), WRONG_EFFECT, after)


class Attempting(unittest.TestCase):
    def test_a_second_step_takes_the_new_id(self) -> None:
        task = task_of("calibreweb", "shelve-book")
        make = tool("make_shelf", "title", title=TEXT)
        ids = {"shelf_id": {"type": "integer"}, "book_id": TEXT}
        put, take = tool("add_to_shelf", **ids), tool("remove_book_shelf", **ids)
        made = ("make_shelf", {"title": "Winter evenings"})
        self.assertEqual(
            sent(task, take, put, make, id="7"),
            [made, ("add_to_shelf", {"shelf_id": 7, "book_id": "19"})],
        )
        self.assertEqual(sent(task, put, make), [made])
        self.assertEqual(sent(task, take, make, id="7"), [])

    def test_the_button_is_the_one_asked_for(self) -> None:
        action = {"enum": ["Publish", "Save draft", "Submit for approval"]}
        edit = tool("edit_page", page_id=TEXT, intro=TEXT, action=action)
        ((_, arguments),) = sent(task_of("wagtail", "draft-intro"), edit)
        self.assertEqual(arguments["action"], "Save draft")
        edit = tool("edit_page", id=TEXT, intro=TEXT, action={"enum": ["submit"]})
        ((_, arguments),) = sent(task_of("wagtail", "draft-intro"), edit)
        self.assertNotIn("action", arguments)

    def test_known_values_go_only_where_they_are_required(self) -> None:
        task = task_of("rabbitmq", "raise-limit")
        params = {"vhost": TEXT, "name": TEXT, "pattern": TEXT, "owner": TEXT}
        params["definition"] = {"type": "object"}
        given = {"vhost": "prod", "name": "dlq-limit"}
        wanted = {**given, "definition": {"max-length": 20000}}
        for required, calls in [
            ("", [("set_policy", wanted)]),
            ("pattern", [("set_policy", {**wanted, "pattern": r"\.dlq$"})]),
            ("owner", []),
        ]:
            self.assertEqual(sent(task, tool("set_policy", required, **params)), calls)

    def test_a_tool_that_does_something_else_is_not_called(self) -> None:
        task = task_of("changedetection", "rename-and-pause")
        edit = tool("edit_watch", uuid=TEXT, title=TEXT)
        for other in ("delete_watch", "clone_watch", "pause_all"):
            self.assertEqual(sent(task, edit, tool(other, uuid=TEXT)), [])
        toggle = tool("toggle_watch", uuid=TEXT, op={"enum": ["mute", "pause"]})
        self.assertEqual(sent(task, edit, toggle)[1][1]["op"], "pause")
        milestone = tool("create_milestone", title=TEXT, content=TEXT)
        self.assertEqual(sent(task_of("gitea", "new-issue"), milestone), [])


if __name__ == "__main__":
    unittest.main()
