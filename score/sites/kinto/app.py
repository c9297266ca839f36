"""Kinto with its admin console, behind a login: a workshop's items, jobs and suppliers."""

import base64
import json
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

import dumps
from common import CATEGORIES, NO_OTHER_HOSTS, TOWNS, Client, Command, Record, Site

PORT = 18131

CONFIG = """\
[server:main]
use = egg:waitress#main
host = 127.0.0.1
port = %(http_port)s

[app:main]
use = egg:kinto
kinto.includes = kinto.plugins.admin kinto.plugins.accounts kinto.plugins.history
kinto.storage_backend = kinto.core.storage.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.userid_hmac_secret = workshop
kinto.account_create_principals = system.Everyone
kinto.account_write_principals = account:admin
kinto.bucket_create_principals = account:admin
multiauth.policies = account
multiauth.policy.account.use = kinto.plugins.accounts.AccountsPolicy
"""
BATCH_SIZE = 25
FIRST_TIME = 1_700_000_000_000
HOUR = 3_600_000
STAGES = ("assess", "repair", "inspect")
MENDERS = ("odile", "yusuf")
# The columns that the console shows for each collection.
BUCKETS = {
    "workshop": {
        "items": ["title", "category", "note"],
        "jobs": ["ticket", "item", "stage", "minutes"],
        "price-list": ["service", "hourly_rate"],
        "suppliers": ["name", "town"],
    },
    "website": {"announcements": ["title"], "opening-hours": ["day", "hours"]},
}

Fields = dict[str, Any]


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    """Without PostgreSQL it keeps everything in memory, so each start seeds it anew."""
    site.variables = {"KINTO_INI": "kinto.ini", **NO_OTHER_HOSTS}
    (site.state / "kinto.ini").write_text(CONFIG)
    return [site.prefix / "bin/pserve", "kinto.ini", f"http_port={site.port}"]


def log_in(client: Client, login: dict[str, str]) -> None:
    pair = f"{login['username']}:{login['password']}".encode()
    client.headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"


def connect(site: Site, username: str = "admin") -> Client:
    client = Client(f"{site.url}/v1")
    log_in(client, site.spec["login"] | {"username": username})
    return client


def batch(client: Client, method: str, requests: list[Fields]) -> list[Fields]:
    bodies = []
    for start in range(0, len(requests), BATCH_SIZE):
        part = requests[start : start + BATCH_SIZE]
        body = {"defaults": {"method": method}, "requests": part}
        for reply in json.loads(client.request("POST", "/batch", body))["responses"]:
            if reply["status"] >= 300:
                raise OSError(f"{method} {reply['path']} gave {reply['status']}")
            bodies.append(reply["body"])
    return bodies


def item(record: Record) -> Fields:
    return {
        "id": record.slug,
        "title": record.title,
        "category": record.category,
        "note": record.note,
        "serial": record.serial,
        "status": "received",
    }


def contents(records: list[Record]) -> dict[str, list[Fields]]:
    """Each collection's records. The jobs run over the console's page of 200."""
    draw = Random("kinto")
    work = list(product(STAGES, records))
    tickets = draw.sample(range(10**4, 10**5), len(work))
    return {
        "items": [item(record) for record in records],
        "jobs": [
            {
                "ticket": f"J{ticket}",
                "item": record.title,
                "stage": stage,
                "minutes": draw.randrange(10, 240, 5),
            }
            for ticket, (stage, record) in zip(tickets, work, strict=True)
        ],
        "price-list": [
            {"service": name, "hourly_rate": draw.randrange(30, 90)}
            for name in CATEGORIES
        ],
        "suppliers": [{"name": f"{town} Fittings", "town": town} for town in TOWNS],
        "announcements": [{"title": f"Evening class in {c}"} for c in CATEGORIES],
        "opening-hours": [
            {"day": day, "hours": f"9 to {draw.randint(13, 18)}"}
            for day in ("Tuesday", "Wednesday", "Friday", "Saturday")
        ],
    }


def seed(site: Site) -> None:
    """Ids and times are given, so that the order and the page tokens are always the same."""
    account = {"data": {"password": site.spec["login"]["password"]}}
    for name in ("admin", *MENDERS):
        Client(site.url).request("PUT", f"/v1/accounts/{name}", account)
    admin = connect(site)
    found = contents(site.records())
    requests: list[Fields] = []
    for bucket, collections in BUCKETS.items():
        root = f"/buckets/{bucket}"
        group = f"{root}/groups/menders"
        admin.request("PUT", root, {"permissions": {"write": [group]}})
        members = [f"account:{name}" for name in MENDERS]
        admin.request("PUT", group, {"data": {"members": members}})
        for name, columns in collections.items():
            path = f"{root}/collections/{name}"
            admin.request("PUT", path, {"data": {"displayFields": columns}})
            for number, fields in enumerate(found[name], 1):
                key = fields.get("id", f"{name}-{number}")
                data = fields | {"last_modified": FIRST_TIME + number * HOUR}
                requests.append(
                    {"path": f"{path}/records/{key}", "body": {"data": data}}
                )
    batch(admin, "PUT", requests)
    items = "/buckets/workshop/collections/items/records"
    for name, status, step in zip(
        MENDERS, ("on the bench", "ready"), (6, 12), strict=True
    ):
        edits: list[Fields] = [
            {"path": f"{items}/{record.slug}", "body": {"data": {"status": status}}}
            for record in site.records()[::step]
        ]
        batch(connect(site, name), "PATCH", edits)


def look_up(text: str, bucket: str, collection: str, word: str) -> list[str]:
    """The console searches in the records that it has loaded."""
    rows = [json.dumps(row, ensure_ascii=False) for row in json.loads(text)["data"]]
    return [row for row in rows if word in row]


def dump(site: Site) -> Iterator[str]:
    """Every object with its permissions, which only a request for that object gives."""
    admin = connect(site)

    def listed(path: str) -> list[Fields]:
        rows: list[Fields] = json.loads(admin.request("GET", path))["data"]
        return rows

    def within(parents: list[str], kind: str) -> list[str]:
        return [f"{p}/{kind}/{o['id']}" for p in parents for o in listed(f"{p}/{kind}")]

    buckets = within([""], "buckets")
    collections = within(buckets, "collections")
    kinds = {
        "account": within([""], "accounts"),
        "bucket": buckets,
        "group": within(buckets, "groups"),
        "collection": collections,
        "record": within(collections, "records"),
    }
    for kind, paths in kinds.items():
        bodies = batch(admin, "GET", [{"path": path} for path in paths])
        for path, body in zip(paths, bodies, strict=True):
            permissions = {k: sorted(v) for k, v in body["permissions"].items()}
            yield dumps.line(kind, path, body | {"permissions": permissions}, {})
    for bucket in buckets:
        yield from dumps.rows("history", ["id"], listed(f"{bucket}/history"), {})


def sample_write(site: Site, client: Client) -> None:
    path = "/v1/buckets/website/collections/announcements/records"
    client.request("POST", path, {"data": {"title": "Closed for stocktaking"}})
