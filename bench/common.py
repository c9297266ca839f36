"""What the measures share: a scratch folder, the programs under test, and timing."""

from __future__ import annotations

import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp_stdio import Server

HERE = Path(__file__).resolve().parent
TOKEN = "made-up-for-the-benchmark"


@dataclass(frozen=True)
class Row:
    """One line of the report."""

    measure: str
    wma: str
    peer: str
    result: str
    target: str
    is_met: bool


def ratio(measure: str, ours: float, theirs: float, unit: str, target: float) -> Row:
    """For a measure of which less is better."""
    wma, peer = (f"{figure(value)} {unit}" for value in (ours, theirs))
    times = theirs / ours
    return Row(measure, wma, peer, f"{figure(times)}x", f"{target:g}x", times >= target)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:#.2g}"


@dataclass(frozen=True)
class Bench:
    wma: str
    folder: Path
    rounds: int
    soak_seconds: int

    @property
    def env(self) -> dict[str, str]:
        return os.environ | {"WMA_HOME": str(self.folder / "home"), "WMA_TOKEN": TOKEN}

    def command(self, *words: str) -> None:
        done = subprocess.run(
            [self.wma, *words],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            check=False,
        )
        if done.returncode:
            sys.exit(f"wma {words[0]} failed: {done.stderr.decode()[-500:]}")

    def serve(self, *words: str) -> Server:
        return Server([self.wma, "serve", *words], cwd=self.folder, env=self.env)

    @contextlib.contextmanager
    def listening(self, *words: str) -> Iterator[tuple[int, str]]:
        """A wma that prints where it listens: its process id, and that line."""
        command = [self.wma, *words]
        with running(command, cwd=self.folder, env=self.env) as process:
            assert process.stdout
            yield process.pid, process.stdout.readline().decode().strip()

    def playwright(self) -> Server:
        browser = os.environ.get("WMA_BROWSER") or program("chromium")
        command = ["node", str(HERE / "node_modules/@playwright/mcp/cli.js")]
        command += ["--headless", "--isolated", "--executable-path", browser]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        return Server(command, cwd=self.folder)


@contextlib.contextmanager
def running(command: list[str], **popen: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **popen
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(
        f"{name} is missing; see docs/measurements.md."
    )


def python_program(requirement: str) -> str:
    """A program from PyPI, in an environment of its own, since their pins clash."""
    name = requirement.partition("==")[0]
    home = HERE / ".venv/peers" / requirement
    if not (home / "bin" / name).exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "-q", requirement], check=True)
    return str(home / "bin" / name)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def await_port(port: int) -> None:
    for _ in range(1200):
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port)).close()
        time.sleep(0.05)
    sys.exit(f"nothing listens on port {port}")


def in_turns(rounds: int, *ways: Callable[[], object]) -> list[float]:
    """Each way's median in milliseconds. They take turns, after a tenth as many to warm up."""
    times: list[list[float]] = [[] for _ in ways]
    for _ in range(rounds + max(1, rounds // 10)):
        for way, own in zip(ways, times):
            began = time.perf_counter()
            way()
            own.append((time.perf_counter() - began) * 1000)
    return [statistics.median(own[-rounds:]) for own in times]


def resident_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024
