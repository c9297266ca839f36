"""Many clients of one HTTP server, and one client of two replicas."""

from __future__ import annotations

import asyncio
import collections
import json
import re
import statistics
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

import origin
from common import TOKEN, Bench, Row, figure, free_port, resident_mb
from mcp_stdio import Json

CLIENTS = 200
VERSION = "2026-07-28"
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def call(
    streams: Streams, host: str, tool: str, arguments: Json
) -> tuple[str, Json]:
    """The answer's head, and the tool's result. No SDK is quick enough to load the server."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": tool, "arguments": arguments, "_meta": meta}
    body = json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    )
    lines = [
        "POST /mcp HTTP/1.1",
        f"host: {host}",
        f"authorization: Bearer {TOKEN}",
        "content-type: application/json",
        "accept: application/json, text/event-stream",
        f"mcp-protocol-version: {VERSION}",
        "mcp-method: tools/call",
        f"mcp-name: {tool}",
        f"content-length: {len(body)}",
    ]
    streams[1].write("\r\n".join([*lines, "", body]).encode())
    head = (await streams[0].readuntil(b"\r\n\r\n")).decode().lower()
    length = int(head.partition("content-length:")[2].split()[0])
    answer = json.loads(await streams[0].readexactly(length))
    return head, answer.get("result", {}).get("structuredContent", {})


async def crowd(url: str, pid: int, seconds: int) -> tuple[list[bool], list[float]]:
    """Whether each call was right, and the server's memory in each second."""
    server, end = urlsplit(url), time.monotonic() + seconds
    outcomes: list[bool] = []

    async def client(tool: str) -> None:
        streams = await asyncio.open_connection(server.hostname, server.port)
        while time.monotonic() < end:
            _, result = await call(streams, server.netloc, tool, {"query": "kiln"})
            outcomes.append(len(result.get("data", [])) == origin.ROWS)
        streams[1].close()

    tools = ["search_json", "search_html"] * (CLIENTS // 2)
    clients, memory = asyncio.gather(*map(client, tools)), []
    while time.monotonic() < end:
        memory.append(resident_mb(pid))
        await asyncio.sleep(1)
    await clients
    return outcomes, memory


def soak(bench: Bench) -> Iterator[Row]:
    with origin.serving(bench.folder) as site:
        serve = ["serve", site.spec, "--allow-local", site.http, "--http", "0"]
        with bench.listening(*serve) as (pid, url):
            outcomes, memory = asyncio.run(crowd(url, pid, bench.soak_seconds))
    fifth, errors = len(memory) // 5, outcomes.count(False)
    early, late = map(statistics.median, (memory[fifth : 2 * fifth], memory[-fifth:]))
    yield Row(
        f"{CLIENTS} HTTP clients for {bench.soak_seconds} s",
        f"{len(outcomes):,} calls",
        "",
        f"{errors} errors; {figure(early)} MB in the second fifth, {figure(late)} MB in the last",
        "no error; within 10%",
        errors == 0 and late <= early * 1.1,
    )


async def walk(port: int) -> tuple[list[int], list[str]]:
    """The ids in a listing that needs many results, and the replica that gave each result."""
    streams = await asyncio.open_connection("127.0.0.1", port)
    arguments: Json | None = {"fields": ["*"]}
    ids, replicas = [], []
    while arguments:
        head, result = await call(streams, "wma.test", "search_json", arguments)
        ids += [row["id"] for row in result["data"]]
        replicas += re.findall(r"x-replica: (\S+)", head)
        arguments = result.get("next_cursor") and {"cursor": result["next_cursor"]}
    streams[1].close()
    return ids, replicas


def replicas(bench: Bench) -> Iterator[Row]:
    port = free_port()
    with origin.serving(bench.folder) as site:
        serve = ["serve", site.spec, "--allow-local", site.http, "--http", "0"]
        serve += ["--allow-remote"]
        with bench.listening(*serve) as (_, one), bench.listening(*serve) as (_, two):
            first, second = (urlsplit(url).netloc for url in (one, two))
            config = (
                f"upstream wma {{ server {first}; server {second}; }}"
                f"server {{ listen 127.0.0.1:{port}; add_header x-replica $upstream_addr;"
                "location / { proxy_pass http://wma; proxy_http_version 1.1; } }"
            )
            with origin.nginx(bench.folder, port, config):
                ids, answered = asyncio.run(walk(port))
    shares = collections.Counter(answered).values()
    yield Row(
        "One listing through two replicas behind nginx",
        f"{' and '.join(map(str, shares))} results",
        "",
        f"{len(ids)} rows",
        "each row once, from both",
        len(shares) == 2 and ids == list(range(1, origin.ROWS + 1)),
    )
