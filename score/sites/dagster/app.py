"""Dagster's web UI: an asset and a finished run per record. No daemon, so nothing executes."""

import json
import shutil

from common import Command, Site

PORT = 18106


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
