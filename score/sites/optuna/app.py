"""Optuna Dashboard over six studies of kiln firings, with 60 to 110 trials each."""

from collections.abc import Iterator

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Site

PORT = 18125


def install(site: Site) -> None:
    site.pip_install()


def fill(site: Site) -> None:
    site.run(site.prefix / "bin/python", site.source / "seed.py")


def prepare(site: Site) -> Command:
    site.variables = dict(NO_OTHER_HOSTS)
    site.fill_once(fill)
    return [
        site.prefix / "bin/optuna-dashboard",
        *("--host", "127.0.0.1", "--port", str(site.port)),
        "sqlite:///studies.db",
    ]


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "studies.db", {})


def sample_write(site: Site, client: Client) -> None:
    study = {"study_name": "raku-cracks", "directions": ["minimize"]}
    client.request("POST", "/api/studies", study)
