"""A minimal MCP client over stdio, independent of any SDK."""

from __future__ import annotations

import json
import os
import queue
import signal
import subprocess
import threading
from typing import Any, Self

Json = dict[str, Any]
WHERE = "where"


class McpError(Exception):
    """The server answered with a JSON-RPC error, or not at all."""


class Server:
    """One MCP server process, initialized on construction and ended on exit."""

    def __init__(self, command: list[str], timeout: float = 60, **popen: Any) -> None:
        self.timeout = timeout
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            **popen,
        )
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._last_id = 0
        self._condition: str | None = None
        threading.Thread(target=self._read, daemon=True).start()
        client = {"name": "score", "version": "1"}
        self.request(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo=client,
        )
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)

    def tools(self) -> list[Json]:
        page = self.request("tools/list")
        tools: list[Json] = page["tools"]
        while page.get("nextCursor"):
            page = self.request("tools/list", cursor=page["nextCursor"])
            tools += page["tools"]
        return tools

    def call(self, name: str, arguments: Json) -> Json:
        """A call with `where` goes through `site_call`, and so do its continuations."""
        own = {key: value for key, value in arguments.items() if key != WHERE}
        if list(arguments) != ["cursor"]:
            self._condition = arguments.get(WHERE)
        if self._condition:
            asked = {"tool": name, "arguments": own, WHERE: self._condition}
            name, arguments = "site_call", asked
        return self.request("tools/call", name=name, arguments=arguments)

    def request(self, method: str, **params: Any) -> Json:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        while True:
            try:
                line = self._lines.get(timeout=self.timeout)
            except queue.Empty:
                raise McpError(f"{method}: no answer in {self.timeout} s") from None
            if not line:
                raise McpError(f"{method}: the server closed its output")
            message = json.loads(line)
            if message.get("id") != self._last_id or "method" in message:
                continue
            if "error" in message:
                raise McpError(f"{method}: {message['error'].get('message')}")
            result: Json = message["result"]
            return result

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(
            json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        )
        self.process.stdin.flush()

    def _read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(b"")


def text_of(result: Json) -> str:
    """What a model reads of a tool result."""
    return "\n".join(
        part["text"] for part in result.get("content", []) if part["type"] == "text"
    )
