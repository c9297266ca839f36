"""A site for the measures that need no real one: nginx, with 100 kB pages of invented items."""

from __future__ import annotations

import contextlib
import json
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import await_port, free_port, program, running
from mcp_stdio import Json

ROWS = 50
FIELDS = ["id", "title", "town", "url"]
WORDS = [
    "amber",
    "birch",
    "cedar",
    "flint",
    "kiln",
    "lantern",
    "loom",
    "pewter",
    "sextant",
    "walnut",
]


@dataclass(frozen=True)
class Origin:
    http: str
    https: str
    certificate: str
    spec: str


def item(number: int, origin: str) -> Json:
    """About 2 kB, of which a listing shows four fields."""
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    return {
        "id": number,
        "title": words(4),
        "town": words(1),
        "url": f"{origin}/items/{number}",
        "summary": words(110),
        "owner": {"id": number % 7, "name": words(2), "bio": words(20)},
        "labels": [{"id": n, "name": words(1), "color": "a1b2c3"} for n in range(6)],
        **{f"{word}_at": f"2031-03-{number % 28 + 1:02}T10:00:00Z" for word in WORDS},
        **{f"{word}_count": chance.randrange(999) for word in WORDS},
    }


def card(row: Json) -> str:
    labels = "".join(
        f'<a class="ui label" href="/items?label={label["id"]}" '
        f'style="background: #{label["color"]}"><span>{label["name"]}</span></a>\n'
        for label in row["labels"]
    )
    return f"""<li class="flex-item item" data-id="{row["id"]}">
<div class="flex-item-icon"><svg viewBox="0 0 16 16" class="svg" aria-hidden="true">
<path d="M8 9.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3"/></svg></div>
<div class="flex-item-main"><div class="flex-item-header">
<span class="number">{row["id"]}</span>
<a class="title" href="/items/{row["id"]}">{row["title"]}</a>
<span class="labels">{labels}</span></div>
<p class="summary">{row["summary"]}</p>
<div class="flex-item-body">From <span class="town">{row["town"]}</span>, by
<a href="/people/{row["owner"]["id"]}">{row["owner"]["name"]}</a> on
<time datetime="{row["kiln_at"]}">{row["kiln_at"][:10]}</time></div></div></li>
"""


def spec(origin: str) -> Json:
    def tool(name: str, path: str, result: Json) -> Json:
        request = {"origin": origin, "path": path, "query": {"q": "{{query}}"}}
        return {
            "name": name,
            "description": "Searches items.",
            "enabled": True,
            "effect": "read",
            "params": {"query": {"type": "string", "examples": ["kiln"]}},
            "request": {"method": "GET", **request},
            "result": {"shape": "rows", **result},
            "proof": {"verdict": "observed"},
        }

    pointers: Json = {name: {"at": f"/{name}"} for name in FIELDS}
    pointers["summary"] = {"at": "/summary", "extra": True}
    selectors = {
        "id": {"at": "span.number", "type": "number"},
        "title": {"at": "a.title"},
        "town": {"at": "span.town"},
        "url": {"at": "a.title", "attribute": "href", "type": "link"},
        "summary": {"at": "p.summary", "extra": True},
    }
    from_json = {"format": "json", "at": "/items", "fields": pointers}
    from_html = {"format": "html", "at": "ul.items > li", "fields": selectors}
    tools = [
        tool("search_json", "/items.json", from_json),
        tool("search_html", "/items.html", from_html),
    ]
    return {"format_version": 1, "id": "items", "entry": origin, "tools": tools}


@contextlib.contextmanager
def nginx(folder: Path, port: int, http: str) -> Iterator[None]:
    """One nginx process, with this in its `http` block."""
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    temporary = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    file = folder / f"nginx-{port}.conf"
    file.write_text(
        f"daemon off; master_process off; pid {file}.pid;"
        "events { worker_connections 4000; }"
        f"http {{ access_log off; keepalive_requests 1000000; {temporary} {http} }}"
    )
    with running([program("nginx"), "-e", "stderr", "-c", str(file)]):
        await_port(port)
        yield


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[Origin]:
    port, secure, root = free_port(), free_port(), folder / "site"
    origin = f"http://127.0.0.1:{port}"
    rows = [item(number, origin) for number in range(1, ROWS + 1)]
    root.mkdir(exist_ok=True)
    (root / "items.json").write_text(json.dumps({"items": rows}))
    (root / "item.json").write_text(json.dumps(rows[0]))
    (root / "items.html").write_text(
        "<!doctype html><title>Items</title><main><h1>Items</h1>"
        f'<ul class="items">{"".join(map(card, rows))}</ul></main>'
    )
    path, key, certificate = (folder / name for name in ("items.json", "key", "crt"))
    path.write_text(json.dumps(spec(origin)))
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            "/CN=bench",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-addext",
            "basicConstraints=CA:FALSE",
        ]
        + ["-keyout", str(key), "-out", str(certificate)],
        capture_output=True,
        check=True,
    )
    config = (
        "types { application/json json; text/html html; } charset utf-8;"
        f"server {{ listen 127.0.0.1:{port}; listen 127.0.0.1:{secure} ssl; root {root};"
        f"ssl_certificate {certificate}; ssl_certificate_key {key}; }}"
    )
    with nginx(folder, port, config):
        yield Origin(origin, f"https://127.0.0.1:{secure}", str(certificate), str(path))
