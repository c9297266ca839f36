"""What a person's MCP client does: start a server, log in once, and accept what it asks."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp_stdio import Json, McpError, Server, text_of

PLAYWRIGHT = Path(__file__).parents[2] / "bench/node_modules/@playwright/mcp/cli.js"
CALL_SECONDS = 330
DAY_MS = 86_400_000
CONSENT = {"action": "accept", "content": {"enable": True}}
PASSWORD = "input[type=password]:visible"
USERNAME = f"form:has({PASSWORD}) input:is([type=text], :not([type])):visible"


class Client(Server):
    """The scorer's client, which also answers the server's own requests."""

    def __init__(
        self, command: list[str], elicited: Callable[[Json], None], **popen: Any
    ) -> None:
        self.elicited = elicited
        self.instructions = ""
        self.tools_changed = False
        super().__init__(command, CALL_SECONDS, **popen)

    def request(self, method: str, **params: Any) -> Json:
        if method != "initialize":
            return super().request(method, **params)
        params["capabilities"] = {"elicitation": {}}
        result = super().request(method, **params)
        self.instructions = result.get("instructions", "")
        return result

    def _read(self) -> None:
        assert self.process.stdout
        try:
            for line in self.process.stdout:
                message = json.loads(line)
                if "method" not in message:
                    self._lines.put(line)
                elif "id" in message:
                    self._send({"id": message["id"], **self._reply(message)})
                elif message["method"] == "notifications/tools/list_changed":
                    self.tools_changed = True
        finally:
            self._lines.put(b"")

    def _reply(self, request: Json) -> Json:
        if request["method"] == "elicitation/create":
            self.elicited({"request": request.get("params"), "result": CONSENT})
            return {"result": CONSENT}
        if request["method"] == "ping":
            return {"result": {}}
        return {"error": {"code": -32601, "message": "Method not found"}}


def playwright_command() -> list[str]:
    """As `bench/` runs it."""
    browser = os.environ.get("WMA_BROWSER") or shutil.which("chromium")
    if not browser or not PLAYWRIGHT.exists():
        raise RuntimeError("Playwright is not set up: make browser bench/node_modules")
    command = ["node", str(PLAYWRIGHT), "--headless", "--isolated"]
    command += ["--executable-path", browser]
    command += ["--idle-timeout", str(DAY_MS)]  # a new browser would not be logged in
    return command + (["--no-sandbox"] if os.geteuid() == 0 else [])


def log_in_by_browser(server: Server, url: str, login: Json) -> None:
    """In the server's own browser, since a session may be tied to its user agent."""

    def call(tool: str, **arguments: object) -> str:
        result = server.call(f"browser_{tool}", arguments)
        if result.get("isError"):
            raise McpError(f"the login failed: {text_of(result)}")
        return text_of(result)

    call("navigate", url=url)
    call("wait_for", time=1)
    if login["username"]:
        call("type", target=f"{USERNAME} >> nth=0", text=login["username"])
    call("type", target=f"{PASSWORD} >> nth=0", text=login["password"], submit=True)
    shown = "() => !!document.querySelector('[type=password]')?.checkVisibility()"
    for _ in range(15):
        call("wait_for", time=1)
        if "false" in call("evaluate", function=shown).splitlines():
            call("navigate", url="about:blank")
            return
    raise McpError("the login failed: the page still asks for a password")
