"""Dagster's web UI: an asset and a finished run per record. No daemon, so nothing executes."""

import json
import shutil
from collections.abc import Iterator

import dumps
from common import Command, Site

PORT = 18106

NOT_CONTENT = {
    "daemon_heartbeats": "heartbeats",
    "alembic_version": "the schema's version, which a run's own file gets when it is first read",
}


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    config = {"telemetry": {"enabled": False}, "nux": {"enabled": False}}
    (site.state / "dagster.yaml").write_text(json.dumps(config))  # JSON is valid YAML
    shutil.copyfile(site.source / "workshop.py", site.state / "workshop.py")
    site.write_records()
    site.variables = {"DAGSTER_HOME": str(site.state)}
    site.run(site.prefix / "bin/python", "workshop.py")
    return [
        site.prefix / "bin/dagster-webserver",
        "--python-file",
        "workshop.py",
        "--host",
        "127.0.0.1",
        "--port",
        str(site.port),
    ]


def dump(site: Site) -> Iterator[str]:
    for database in sorted(site.state.rglob("*.db")):
        for line in dumps.sqlite(database, NOT_CONTENT):
            yield f"{database.stem}/{line}"
