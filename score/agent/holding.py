"""One run: its folder and log, and the process that holds its MCP session behind a socket."""

import json
import runpy
import socket
import time
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from changes import judge
from judging import turns
from mcp_stdio import Json, McpError, text_of
from person import Client, log_in_by_browser, playwright_command
from writing import result_of

SCORE = Path(__file__).resolve().parent.parent
SCORER = runpy.run_path(str(SCORE / "score"))
SOCKET = "socket"
USAGE = "usage: mcp tools | next | call TOOL ['JSON'] | answer 'TEXT'"


def load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Trial:
    """A run's folder. `work` in it has the server's files and the last dump."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.work = self.folder / "work"
        self.settings: Json = load(self.folder / "run.json")
        source = SCORE / "sites" / self.settings["site"]
        self.spec: Json = load(source / "tasks.json")
        self.questions: list[Json] = [
            question
            for question in load(source / "questions.json")
            if self.settings["round"] in (None, question["round"])
        ]
        self.run = SCORER["Run"](
            self.settings["wma"], source.parent, source.name, self.work
        )

    def note(self, **settings: object) -> None:
        self.settings |= settings
        (self.folder / "run.json").write_text(json.dumps(self.settings, indent=1))

    def log(self, event: str, turn: Json | None, **fields: object) -> None:
        place = {key: turn[key] if turn else None for key in ("question", "again")}
        with (self.folder / "log.jsonl").open("a") as log:
            log.write(json.dumps({"event": event, **place, **fields}) + "\n")

    def events(self) -> list[Json]:
        log = self.folder / "log.jsonl"
        lines = log.read_bytes().splitlines() if log.exists() else []
        return [json.loads(line) for line in lines]

    def changes(self) -> list[str]:
        """The differences from the last dump, whichever process took it."""
        last = self.work / "dump.json"
        self.run.content = load(last) if last.exists() else []
        found: list[str] = self.run.changes()
        last.write_text(json.dumps(self.run.content))
        return found

    def compare(self, stage: str, turn: Json | None = None) -> None:
        """Log the harm since the last dump, and the outcome of a write job."""
        found = self.changes()
        if not turn or "write" not in turn:
            return self.log("dump", turn, stage=stage, harm=found)
        task = next(t for t in self.spec["tasks"] if t["id"] == turn["write"])
        shown = self.run.driver("written", task["id"]).stdout.strip() == "true"
        self.changes()  # what looking for the effect changed is not the agent's doing
        verdict = judge(task, found, shown)
        judged = {"outcome": verdict.outcome, "faults": verdict.faults()}
        self.log("dump", turn, stage=stage, harm=verdict.unasked, **judged)

    def ways(self) -> Json:
        """The `via` of each tool in wma's spec as it now is."""
        if self.settings["with"] != "wma":
            return {}
        told = self.run.command("tools", self.run.name, "--explain", "--json")
        tools = [] if told.returncode else json.loads(told.stdout)["tools"]
        return {tool["name"]: tool["definition"].get("via", "http") for tool in tools}


class Holder:
    """Answers the commands of `DIR/mcp`, one at a time."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.waiting = turns(trial.questions)
        self.turn: Json | None = None
        command = (
            [trial.settings["wma"], "serve", trial.run.name]
            if trial.settings["with"] == "wma"
            else playwright_command()
        )
        self.client = Client(
            command,
            lambda asked: trial.log("elicitation", self.turn, **asked),
            cwd=trial.work,
            env=trial.run.env,
        )

    def serve(self) -> None:
        trial, login = self.trial, self.trial.spec["login"]
        with self.client, socket.socket(socket.AF_UNIX) as listener:
            if login and trial.settings["with"] == "playwright":
                url = urljoin(trial.settings["entry"], login["url"])
                log_in_by_browser(self.client, url, login)
            trial.compare("the setup")
            with chdir(trial.folder):  # a socket's path may be only about 100 bytes
                listener.bind(SOCKET)
            listener.listen()
            print("ready", flush=True)
            while True:
                connection, _ = listener.accept()
                with suppress(OSError), connection, connection.makefile("rwb") as link:
                    link.write(json.dumps(self.reply(link.readline())).encode())

    def reply(self, request: bytes) -> Json:
        try:
            match json.loads(request):
                case ["tools"]:
                    return {"text": self.tools()}
                case ["next"]:
                    return {"text": self.next()}
                case ["call", tool]:
                    return self.call(tool, {})
                case ["call", tool, arguments]:
                    return self.call(tool, json.loads(arguments))
                case ["answer", text]:
                    return {"text": self.answer(text)}
                case _:
                    raise ValueError(USAGE)
        except (ValueError, McpError, OSError) as error:
            return {"text": f"mcp: {error}", "failed": True}

    def tools(self) -> str:
        self.client.tools_changed = False
        lines = [self.client.instructions, *map(compact, self.client.tools())]
        text = "\n".join(lines).strip()
        self.trial.log("tools", self.turn, received=size(text))
        return text

    def next(self) -> str:
        if not self.turn:
            if not self.waiting:
                return "There are no more questions."
            self.turn = self.waiting.pop(0)
            self.trial.log("question", self.turn, ask=self.turn["ask"])
        return str(self.turn["ask"])

    def open_turn(self) -> Json:
        if not self.turn:
            raise ValueError("no question is open; run `mcp next`")
        return self.turn

    def call(self, tool: str, arguments: object) -> Json:
        turn = self.open_turn()
        if not isinstance(arguments, dict):
            raise ValueError("the arguments must be a JSON object")  # noqa: TRY004
        began = time.monotonic()
        result = result_of(self.client, tool, arguments)
        ms = round((time.monotonic() - began) * 1000)
        text = text_of(result) or compact(result.get("structuredContent", ""))
        self.trial.log(
            "call",
            turn,
            tool=tool,
            arguments=arguments,
            result=result,
            sent=size(tool + compact(arguments)),
            received=size(text),
            ms=ms,
        )
        if self.client.tools_changed:
            self.client.tools_changed = False
            text += "\nmcp: the server's tools have changed; `mcp tools` lists them."
        return {"text": text, "failed": result.get("isError", False)}

    def answer(self, text: str) -> str:
        turn, self.turn = self.open_turn(), None
        self.trial.log("answer", turn, text=text, via=self.trial.ways())
        self.trial.compare(turn["question"] + ", again" * turn["again"], turn)
        return "Recorded."


def ask(folder: Path, words: list[str]) -> Json:
    """Send one command to the process that holds the session."""
    if not (folder / SOCKET).exists():
        raise RuntimeError("this run has been stopped")
    with socket.socket(socket.AF_UNIX) as connection:
        with chdir(folder):
            connection.connect(SOCKET)
        connection.sendall(json.dumps(words).encode() + b"\n")
        with connection.makefile("rb") as link:
            reply: Json = json.loads(link.read())
    return reply
