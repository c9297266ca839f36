"""Transmission's daemon and web pages, with a torrent of invented files per record.

No torrent has a tracker, and every way of finding peers is off, so nothing is transferred.
"""

import base64
import hashlib
import json
import time
from collections.abc import Iterator
from random import Random
from typing import Any
from urllib.error import HTTPError

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18133

LIBRARIES = ("libcurl4", "libevent-2.1-7", "libminiupnpc17", "libnatpmp1")
PIECE = 16384
CONTENTS = ("photos", "manuals", "drawings", "recordings")
PARTS = ("base", "case", "dial", "frame", "handle", "hinge", "lid", "plate", "spring")
ENDINGS = {"photos": "jpg", "manuals": "pdf", "drawings": "svg", "recordings": "ogg"}
STATES = {"paused": 0, "downloading": 4, "seeding": 6}
CHECKING = (1, 2)
TOKEN = "X-Transmission-Session-Id"
FIELDS = [
    *("id", "name", "hashString", "comment", "status", "downloadDir", "labels"),
    *("files", "fileStats", "trackers", "queuePosition", "bandwidthPriority"),
    *("downloadLimit", "downloadLimited", "uploadLimit", "uploadLimited"),
    *("seedRatioLimit", "seedRatioMode", "seedIdleLimit", "seedIdleMode"),
    *("honorsSessionLimits", "peer-limit"),
]
NOT_CONTENT = {
    "settings.session-id": "the token against forged requests, renewed each hour",
    "settings.download-dir-free-space": "a measure of the disk",
}


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    version = site.spec["version"]
    site.apt_unpack(f"transmission-daemon={version}", f"transmission-common={version}")


def prepare(site: Site) -> Command:
    settings = {
        "rpc-bind-address": "127.0.0.1",
        "rpc-port": site.port,
        "rpc-authentication-required": False,
        "bind-address-ipv4": "127.0.0.1",
        "bind-address-ipv6": "::1",
        "peer-port": site.port + 100,
        "dht-enabled": False,
        "pex-enabled": False,
        "lpd-enabled": False,
        "utp-enabled": False,
        "port-forwarding-enabled": False,
        "blocklist-url": "",
        "download-dir": str(site.state / "downloads"),
        # A queue would start other torrents once the first had stalled.
        "download-queue-enabled": False,
        "rename-partial-files": False,
    }
    (site.state / "config").mkdir()
    (site.state / "config/settings.json").write_text(json.dumps(settings))
    pages = site.prefix / "usr/share/transmission/web"
    site.variables = {"TRANSMISSION_WEB_HOME": str(pages), **NO_OTHER_HOSTS}
    daemon = site.prefix / "usr/bin/transmission-daemon"
    return [daemon, "--foreground", "--config-dir", site.state / "config"]


def call(client: Client, method: str, arguments: dict[str, Any]) -> Any:
    """Call the daemon as its pages do: a refusal names the token to try again with."""
    body = {"method": method, "arguments": arguments}
    try:
        text = client.request("POST", "/transmission/rpc", body)
    except HTTPError as error:
        if error.code != 409:
            raise
        client.headers[TOKEN] = error.headers[TOKEN]
        text = client.request("POST", "/transmission/rpc", body)
    answer = json.loads(text)
    if answer["result"] != "success":
        raise OSError(f"{method}: {answer['result']}")
    return answer["arguments"]


def torrents(client: Client) -> list[dict[str, Any]]:
    return list(call(client, "torrent-get", {"fields": FIELDS})["torrents"])


def bencoded(value: object) -> bytes:
    if isinstance(value, dict):
        pairs = (bencoded(key) + bencoded(value[key]) for key in sorted(value))
        return b"d%be" % b"".join(pairs)
    if isinstance(value, list):
        return b"l%be" % b"".join(map(bencoded, value))
    if isinstance(value, int):
        return b"i%de" % value
    content = value if isinstance(value, bytes) else str(value).encode()
    return b"%d:%b" % (len(content), content)


def add(site: Site, client: Client, record: Record) -> None:
    """Write a record's files, or for an unfinished torrent the first few, and add it."""
    draw = Random(record.serial)
    kind = draw.choice(CONTENTS)
    name = f"{record.title} {kind} ({draw.randrange(2015, 2025)})"
    files = {
        f"{part}-{draw.randrange(1000, 10000)}.{ENDINGS[kind]}": draw.randbytes(
            draw.randrange(PIECE, 4 * PIECE)
        )
        for part in sorted(draw.sample(PARTS, draw.randint(2, 8)))
    }
    present = len(files) if draw.random() < 0.75 else draw.randrange(1, len(files))
    folder = site.state / "downloads" / record.category / name
    folder.mkdir(parents=True)
    for file in list(files)[:present]:
        (folder / file).write_bytes(files[file])
    whole = b"".join(files.values())
    pieces = (whole[at : at + PIECE] for at in range(0, len(whole), PIECE))
    torrent = {
        "comment": f"{record.note} Serial: {record.serial}",
        "created by": "Workshop archive",
        "creation date": 1_700_000_000 + record.number * 300_000,
        "info": {
            "name": name,
            "files": [{"path": [f], "length": len(files[f])} for f in files],
            "piece length": PIECE,
            "pieces": b"".join(hashlib.sha1(piece).digest() for piece in pieces),
            "private": 1,
        },
    }
    arguments = {
        "metainfo": base64.b64encode(bencoded(torrent)).decode(),
        "download-dir": str(folder.parent),
        "paused": draw.random() < 0.2,
    }
    call(client, "torrent-add", arguments)


def seed(site: Site) -> None:
    """Torrents are numbered as they are loaded, so a stored copy would not keep its ids."""
    client = Client(site.url)
    for record in site.records():
        add(site, client, record)
    deadline, last = time.monotonic() + 90, None
    while time.monotonic() < deadline:
        now = torrents(client)
        if now == last and not any(t["status"] in CHECKING for t in now):
            return
        last = now
        time.sleep(0.5)
    raise TimeoutError(f"the files were not checked; see {site.log}")


def look_up(_page: str, wanted: str = "") -> list[str]:
    """The torrents with that id, state or part of a name, as the page picks them.

    A task's `reference` cannot carry the daemon's token, so it only loads the page, and
    the torrents are fetched here, from the default port.
    """

    def picked(torrent: dict[str, Any]) -> bool:
        if wanted.isdigit():
            return bool(torrent["id"] == int(wanted))
        if wanted in STATES:
            return bool(torrent["status"] == STATES[wanted])
        return wanted.lower() in torrent["name"].lower()

    found = filter(picked, torrents(Client(f"http://127.0.0.1:{PORT}")))
    return [json.dumps(torrent, ensure_ascii=False) for torrent in found]


def dump(site: Site) -> Iterator[str]:
    client = Client(site.url)
    yield from dumps.rows("torrent", ["id"], torrents(client), NOT_CONTENT)
    yield dumps.line("settings", "all", call(client, "session-get", {}), NOT_CONTENT)
    yield from dumps.files(site.state / "downloads", NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    call(client, "queue-move-bottom", {"ids": [1]})
