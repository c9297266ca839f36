"""Prefect's server: a flow per category, a finished run per record. Nothing executes.

It stays at 3.4: the newer UI of 3.9 calls an analytics host even with analytics off.
"""

import json
from collections.abc import Iterator

import dumps
from common import CATEGORIES, Client, Command, Site

PORT = 18114


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    site.variables = {
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_UI_STATIC_DIRECTORY": str(site.state / "ui"),
        "PREFECT_API_URL": site.url + "/api",
    }
    return [
        site.prefix / "bin/prefect",
        "server",
        "start",
        "--no-services",
        "--host",
        "127.0.0.1",
        "--port",
        str(site.port),
    ]


def seed(site: Site) -> None:
    api = Client(site.url + "/api")
    flows = {
        name: json.loads(api.request("POST", "/flows/", {"name": name}))["id"]
        for name in CATEGORIES
    }
    ids = {}
    for record in site.records():
        state = "FAILED" if record.number % 9 == 0 else "COMPLETED"
        run = api.request(
            "POST",
            "/flow_runs/",
            {
                "flow_id": flows[record.category],
                "name": record.slug,
                "tags": [record.finish],
                "parameters": {"serial": record.serial, "town": record.town},
                "state": {"type": state},
            },
        )
        ids[json.loads(run)["id"]] = str(record.uuid)
        if record.number % 3 == 0:
            api.request(
                "POST",
                "/variables/",
                {
                    "name": record.slug.replace("-", "_") + "_shelf",
                    "value": f"Shelf {record.number}-{record.finish}",
                },
            )
    site.fix_ids(
        ".prefect/prefect.db", ["flow_run.id", "flow_run_state.flow_run_id"], ids
    )


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / ".prefect/prefect.db", {})


def sample_write(site: Site, client: Client) -> None:
    client.request("POST", "/api/variables/", {"name": "rota", "value": "Mondays"})
