"""Use an installed wma as a person and an MCP client would."""

import json
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PATIENCE = 300


def expect(holds: bool, fault: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {fault}")


@dataclass(frozen=True)
class User:
    """Somebody with an empty folder, empty caches and no Rust."""

    folder: Path
    variables: Mapping[str, str]

    def find(self, program: str) -> str:
        found = shutil.which(program, path=self.variables["PATH"])
        expect(
            found is not None, f"{program} is not on the PATH, or only in Rust's folder"
        )
        return str(found)

    def run(self, command: Sequence[str], status: int = 0) -> str:
        done = subprocess.run(
            [self.find(command[0]), *command[1:]],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
        )
        said = done.stdout + done.stderr
        expect(
            done.returncode == status,
            f"{command} ended with {done.returncode}:\n{said}",
        )
        return done.stdout

    @contextmanager
    def serving(
        self, entry: Mapping[str, Any], *options: str, status: int = 0
    ) -> Iterator["Server"]:
        """Starts a client's entry, and expects it to end with `status` once its input is closed."""
        with subprocess.Popen(
            [self.find(entry["command"]), *entry["args"], *options],
            cwd=self.folder,
            env={**self.variables, **entry.get("env", {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            watchdog = threading.Timer(PATIENCE, give_up, [process])
            watchdog.start()
            try:
                yield Server(process)
                process.communicate()
            finally:
                watchdog.cancel()
        expect(
            process.returncode == status, f"the server ended with {process.returncode}"
        )


def give_up(process: subprocess.Popen[str]) -> None:
    # A launcher's children would keep the pipe open, and the reader waiting.
    print(f"FAILED: the server took over {PATIENCE} s", flush=True)
    process.kill()
    os._exit(1)


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.process, self.input, self.output, self.sent = (
            process,
            process.stdin,
            process.stdout,
            0,
        )
        client = {"name": "packaging", "version": "1"}
        self.ask(
            "initialize",
            protocolVersion="2025-11-25",
            capabilities={},
            clientInfo=client,
        )
        self.send(method="notifications/initialized")

    def call(self, tool: str, **arguments: object) -> str:
        result = self.ask("tools/call", name=tool, arguments=arguments)
        text = "\n".join(part.get("text", "") for part in result["content"])
        expect(not result.get("isError"), f"{tool} said: {text}")
        return text

    def ask(self, method: str, **params: object) -> Any:
        self.sent += 1
        self.send(id=self.sent, method=method, params=params)
        for message in map(json.loads, self.output):
            if message.get("id") == self.sent and "method" not in message:
                expect("result" in message, f"{method} was answered with {message}")
                return message["result"]
        expect(False, f"the server ended before it answered {method}")

    def send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.input, flush=True)


class FaultyPage(BaseHTTPRequestHandler):
    """Its image has no text."""

    def do_GET(self) -> None:
        self.send_response(200 if self.path == "/" else 404)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>Faulty</title><img src=/none.png width=50 height=50>")

    def log_message(self, *_: object) -> None:
        pass


def audit_through(user: User, entry: Mapping[str, Any]) -> None:
    """An audit shows that the entry starts a server, and that this finds the axe-core beside it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), FaultyPage) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        with user.serving(
            entry, "--caps", "testing", "--allow-local", origin
        ) as server:
            tools = [tool["name"] for tool in server.ask("tools/list")["tools"]]
            expect("site_add" in tools, f"site_add is not among {tools}")
            server.call("browser_open", url=origin)
            report = server.call("browser_audit")
            expect("image-alt" in report, f"the audit missed the image: {report}")
        site.shutdown()
