"""Runs the scenarios of the official conformance suite that apply to wma.

The others need tools, prompts and resources with the suite's own names, or features that wma does
not declare: logging, completion, subscriptions to resources, sampling, elicitation and tasks.
One expects a server to forget a deleted session, and wma remembers none.
"""

import asyncio
import json
import os
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

OLDER, NEWER = "2025-11-25", "2026-07-28"
IN_BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"]
SCENARIOS = {
    OLDER: ["server-initialize", "ping", "server-sse-multiple-streams", *IN_BOTH],
    NEWER: [
        "server-stateless",
        "sep-2164-resource-not-found",
        "caching",
        "http-header-validation",
        *IN_BOTH,
    ],
}


async def run(url: str) -> bool:
    """The suite cannot send a token, so it goes through a relay that adds one."""
    target = urlsplit(url)
    token = f" HTTP/1.1\r\nauthorization: Bearer {os.environ['WMA_TOKEN']}\r\n"

    async def copy(
        source: asyncio.StreamReader, sink: asyncio.StreamWriter, edits: dict[str, str]
    ) -> None:
        while chunk := await source.read(1 << 16):
            for old, new in edits.items():
                chunk = chunk.replace(old.encode(), new.encode())
            sink.write(chunk)
        sink.close()

    async def relay(asked: asyncio.StreamReader, answer: asyncio.StreamWriter) -> None:
        heard, ask = await asyncio.open_connection(target.hostname, target.port)
        edits = {" HTTP/1.1\r\n": token, own: target.netloc}
        copies = copy(asked, ask, edits), copy(heard, answer, {})
        await asyncio.gather(*copies, return_exceptions=True)

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    own = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    outcomes = [
        await passes(f"http://{own}{target.path}", version, scenario)
        for version, scenarios in SCENARIOS.items()
        for scenario in scenarios
    ]
    server.close()
    return all(outcomes)


async def passes(url: str, version: str, scenario: str) -> bool:
    suite = Path(__file__).parent / "node_modules/.bin/conformance"
    with tempfile.TemporaryDirectory() as folder:
        words = ["--url", url, "--spec-version", version, "--scenario", scenario]
        quiet = asyncio.subprocess.DEVNULL
        process = await asyncio.create_subprocess_exec(
            suite, "server", *words, "--output-dir", folder, stdout=quiet
        )
        await process.wait()
        files = Path(folder).glob("*/checks.json")
        checks = [check for file in files for check in json.loads(file.read_text())]
    passed = [check for check in checks if check["status"] == "SUCCESS"]
    failed = [check for check in checks if check["status"] == "FAILURE"]
    untestable = [c for c in failed if "Not testable" in c.get("errorMessage", "")]
    failed = [check for check in failed if check not in untestable]
    counts = f"{len(passed)} checks passed, {len(failed)} failed"
    print(
        f"{version} {scenario}: {counts}, {len(untestable)} need the suite's own tools"
    )
    for check in failed:
        print(f"  {check['id']}: {check.get('errorMessage')}")
    return bool(passed) and not failed
