"""The proxy under load, and the import of large HAR files."""

from __future__ import annotations

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import origin
from common import (
    Bench,
    Row,
    await_port,
    figure,
    free_port,
    program,
    python_program,
    ratio,
    running,
)
from mcp_stdio import Json

SITE = "https://items.example.org"
ENTRIES = 10_000
REQUESTS = 10_000


def requests_a_second(proxy: str, url: str) -> float:
    """Either proxy signs with a key of its own, so the client checks no certificate."""
    load = [program("curl"), "--no-progress-meter", "--insecure", "--http1.1"]
    load += ["--parallel", "--parallel-max", "20", "--proxy", proxy, "--noproxy", ""]
    load += ["--write-out", "\n=%{http_code}\n", f"{url}?n=[1-{REQUESTS}]"]
    with tempfile.TemporaryFile() as answers:
        began = time.perf_counter()
        subprocess.run(load, stdout=answers, check=True)
        took = time.perf_counter() - began
        answers.seek(0)
        assert answers.read().count(b"\n=200\n") == REQUESTS
    return REQUESTS / took


def proxy(bench: Bench) -> Iterator[Row]:
    mitmdump = Path(python_program("mitmproxy==11.0.2")).with_name("mitmdump")
    port = free_port()
    with origin.serving(bench.folder) as site:
        trusting = ["--allow-local", site.https, "--ca-cert", site.certificate]
        peer = [str(mitmdump), "-q", "--listen-host", "127.0.0.1", "-p", str(port)]
        peer += ["--set", f"ssl_verify_upstream_trusted_ca={site.certificate}"]
        peer += ["--set", f"confdir={bench.folder}/mitmproxy"]
        with bench.listening("bare-proxy", *trusting) as (_, address), running(peer):
            await_port(port)
            url, proxies = f"{site.https}/item.json", (address, f"127.0.0.1:{port}")
            runs = [[requests_a_second(one, url) for one in proxies] for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*runs))
    yield Row(
        "HTTPS requests through the proxy, against mitmdump",
        f"{figure(ours)} a second",
        f"{figure(theirs)} a second",
        f"{figure(ours / theirs)}x",
        "10x",
        ours >= 10 * theirs,
    )


def entry(number: int) -> Json:
    """A search or a record, of one of ten kinds."""
    kind, row = origin.WORDS[number % 10], origin.item(number, SITE)
    is_search = number // 10 % 2
    path = f"/api/{kind}s" + (
        f"?q={row['town']}{number}" if is_search else f"/{number}"
    )
    text = json.dumps({"items": [row], "total": 1} if is_search else row)
    both = {"httpVersion": "HTTP/1.1", "cookies": [], "headersSize": -1, "bodySize": -1}
    content = {"size": len(text), "mimeType": "application/json", "text": text}
    accept = [{"name": "accept", "value": "application/json"}]
    headers = [{"name": "content-type", "value": "application/json"}]
    return {
        "startedDateTime": "2031-03-01T10:00:00.000Z",
        "time": 1,
        "request": both | {"method": "GET", "url": SITE + path, "headers": accept},
        "response": both
        | {"status": 200, "statusText": "OK", "headers": headers, "content": content},
    }


def har(folder: Path, entries: int) -> str:
    path = folder / f"{entries}.har"
    with path.open("w") as file:
        file.write(
            '{"log": {"version": "1.2", "creator": {"name": "bench"}, "entries": ['
        )
        file.writelines(
            f"{',' * (n > 0)}{json.dumps(entry(n))}" for n in range(entries)
        )
        file.write("]}}")
    return str(path)


def importing(bench: Bench) -> Iterator[Row]:
    """The peer lists the paths in a first pass, and describes the chosen ones in a second."""
    peer, out = python_program("mitmproxy2swagger==0.14.0"), bench.folder / "api.yml"
    small, large = har(bench.folder, ENTRIES), har(bench.folder, 10 * ENTRIES)

    def ours(path: str) -> float:
        name, began = f"h{time.monotonic_ns()}", time.perf_counter()
        bench.command("import", path, "--id", name)
        took = time.perf_counter() - began
        tools = json.loads((bench.folder / f"{name}.wma.json").read_bytes())["tools"]
        assert len(tools) >= len(origin.WORDS), tools
        return took

    def theirs() -> float:
        out.unlink(missing_ok=True)
        command = [peer, "-i", small, "-o", str(out), "-p", SITE, "-f", "har"]
        began = time.perf_counter()
        subprocess.check_output([*command, "--suppress-params"])
        out.write_text(out.read_text().replace("- ignore:", "- "))
        subprocess.check_output([*command, "--suppress-params"])
        assert "responses:" in out.read_text()
        return time.perf_counter() - began

    runs = [(ours(small), ours(large), theirs()) for _ in range(3)]
    once, tenfold, peers = map(statistics.median, zip(*runs))
    name = f"Import of {ENTRIES:,} entries, against mitmproxy2swagger"
    yield ratio(name, once, peers, "s", 10)
    yield Row(
        "Ten times the entries, against that",
        f"{figure(tenfold)} s",
        f"{figure(once)} s",
        f"{figure(tenfold / once)}x the time",
        "at most 12x",
        tenfold <= 12 * once,
    )
