"""MLflow's tracking server: an experiment per category, a run and a model per record.

It stays at version 2, since 3 adds telemetry and an assistant that runs programs on the host.
"""

import json
from collections.abc import Iterator
from typing import Any

import dumps
from common import CATEGORIES, Client, Command, Site

PORT = 18113

FIRST_RUN_MS = 1_700_000_000_000


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    return [
        site.prefix / "bin/mlflow",
        "server",
        "--backend-store-uri",
        "sqlite:///mlflow.db",
        "--workers",
        "1",
        "--host",
        "127.0.0.1",
        "--port",
        str(site.port),
    ]


def seed(site: Site) -> None:
    api = Client(site.url + "/api/2.0/mlflow")

    def post(path: str, **body: object) -> Any:
        return json.loads(api.request("POST", path, body))

    experiments = {
        name: post("/experiments/create", name=name)["experiment_id"]
        for name in CATEGORIES
    }
    ids = {}
    for record in site.records():
        began = FIRST_RUN_MS + record.number * 3_600_000
        run = post(
            "/runs/create",
            experiment_id=experiments[record.category],
            run_name=record.slug,
            start_time=began,
        )["run"]["info"]["run_id"]
        params = {"finish": record.finish, "town": record.town, "serial": record.serial}
        post(
            "/runs/log-batch",
            run_id=run,
            params=[{"key": key, "value": value} for key, value in params.items()],
            metrics=[{"key": "wear", "value": record.number / 100, "timestamp": began}],
        )
        post(
            "/runs/update",
            run_id=run,
            end_time=began + 60_000,
            status="FAILED" if record.number % 9 == 0 else "FINISHED",
        )
        post(
            "/registered-models/create",
            name=record.slug,
            description=f"{record.note} Serial: {record.serial}",
        )
        ids[run] = record.uuid.hex
    tables = ("runs", "params", "metrics", "latest_metrics", "tags")
    site.fix_ids("mlflow.db", [f"{table}.run_uuid" for table in tables], ids)


def dump(site: Site) -> Iterator[str]:
    yield from dumps.sqlite(site.state / "mlflow.db", {})
    yield from dumps.files(site.state / "mlartifacts", {})


def sample_write(site: Site, client: Client) -> None:
    client.request("POST", "/api/2.0/mlflow/experiments/create", {"name": "gilding"})
