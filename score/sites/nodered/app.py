"""Node-RED's editor behind its login: a flow per room, with a sensor check per record."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any
from uuid import NAMESPACE_OID, uuid5

import dumps
from common import CATEGORIES, NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18141

ROOMS = ("Front shop", "Back room", "Cellar", "Attic store", "Loading bay", "Showcase")
SNIPPETS = {
    "alerts": ["damp-warning", "door-left-open", "frost-watch", "smoke-relay"],
    "reports": ["daily-digest", "power-totals", "weekly-visitors"],
    "timers": ["dusk-lights", "night-setback"],
}
NOT_CONTENT = {
    ".sessions.json*": "sessions",
    ".config.nodes.json*": "a cache of the installed node types",
    "*.backup": "earlier copies",
    "flows.json": "dumped by node",
}

Node = dict[str, Any]


def install(site: Site) -> None:
    site.installer(
        *("npm", "install", "--prefix", site.prefix, "--no-audit", "--no-fund"),
        *("--ignore-scripts", "--loglevel=error", f"node-red@{site.spec['version']}"),
    )


def node_id(*parts: object) -> str:
    return uuid5(NAMESPACE_OID, repr(parts)).hex[:16]


def room(record: Record) -> str:
    return Random(record.serial).choice(ROOMS)


def chain(record: Record, row: int) -> list[Node]:
    """A button, a check and an output. Nothing fires by itself."""
    ids = [node_id(record.serial, place) for place in range(3)]
    limit = 45 + record.number % 20
    nodes: list[Node] = [
        {
            "type": "inject",
            "name": f"Sensor {record.number}",
            "props": [{"p": "payload"}],
            "payload": "50",
            "payloadType": "num",
            "topic": "",
            "repeat": "",
            "crontab": "",
            "once": False,
        },
        {
            "type": "function",
            "name": f"Check {record.title.lower()}",
            "func": f"// {record.serial}\nreturn msg.payload > {limit} ? msg : null;",
            "outputs": 1,
            "info": record.note,
        },
        {
            "type": "debug",
            "name": f"Tell {record.category}",
            "active": True,
            "tosidebar": True,
            "complete": "payload",
        },
    ]
    return [
        {"id": ids[place], "z": node_id(room(record))}
        | node
        | {"x": 120 + 240 * place, "y": 40 + 50 * row}
        | {"wires": [[ids[place + 1]]] if place < 2 else []}
        for place, node in enumerate(nodes)
    ]


def files(records: list[Record]) -> dict[str, object]:
    draw = Random("nodered")
    tabs = [{"id": node_id(name), "type": "tab", "label": name} for name in ROOMS]
    nodes: list[Node] = []
    made: dict[str, object] = {}
    for name in ROOMS:
        for row, record in enumerate(r for r in records if room(r) == name):
            nodes += chain(record, row)
        made[f"context/{node_id(name)}/flow.json"] = {
            "lastAlarm": f"AL{draw.randrange(10**4, 10**5)}",
            "humidity": draw.randrange(400, 700) / 10,
            "heaterOn": draw.random() < 0.5,
        }
    made["flows.json"] = tabs + nodes
    made["context/global/global.json"] = {
        "onCall": "Odile Varnhagen",
        "tariff": "night-saver",
        "gatewayFirmware": "7.14.2-quill",
        **{f"{name}Bench": f"B{draw.randrange(100, 1000)}" for name in CATEGORIES},
    }
    for folder, names in SNIPPETS.items():
        for name in names:
            comment = {"id": node_id(name), "type": "comment", "name": name}
            made[f"lib/flows/{folder}/{name}.json"] = [comment | {"x": 120, "y": 40}]
    return made


def prepare(site: Site) -> Command:
    for name, content in files(site.records()).items():
        path = site.state / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))
    site.variables = {
        "NODE_PATH": str(site.prefix / "node_modules"),
        "EDITOR_USERNAME": site.spec["login"]["username"],
        "EDITOR_PASSWORD": site.spec["login"]["password"],
        **NO_OTHER_HOSTS,
    }
    return [
        *("node", site.prefix / "node_modules/node-red/red.js", "--no-telemetry"),
        *("--settings", site.source / "settings.js", "--userDir", site.state / "data"),
        *("--port", str(site.port)),
    ]


def log_in(client: Client, login: dict[str, str]) -> None:
    grant = {"client_id": "node-red-editor", "grant_type": "password", "scope": ""}
    grant |= {"username": login["username"], "password": login["password"]}
    token = json.loads(client.request("POST", "/auth/token", grant))["access_token"]
    client.headers["Authorization"] = f"Bearer {token}"


def look_up(text: str, word: str | None = None) -> list[str]:
    """The editor loads every node at once. It shows the tabs, and searches the rest."""
    rows = {json.dumps(n, ensure_ascii=False): n["type"] for n in json.loads(text)}
    return [row for row in rows if (word in row if word else rows[row] == "tab")]


def dump(site: Site) -> Iterator[str]:
    data = site.state / "data"
    nodes = json.loads((data / "flows.json").read_text(encoding="utf-8"))
    yield from dumps.rows("node", ["id"], nodes, {})
    yield from dumps.files(data, NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    client.request("POST", "/flow", {"label": "Courtyard", "nodes": []})
