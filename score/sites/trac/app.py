"""Trac under its own server: a ticket per record, a component per category."""

from collections.abc import Iterator

import dumps
from common import CATEGORIES, Client, Command, Site

PORT = 18110

CONFIG = """\
[query]
items_per_page = 20
[report]
items_per_page = 20
[header_logo]
src = common/trac_banner.png
"""
NOT_CONTENT = {
    "session": "sessions",
    "session_attribute": "what an anonymous visitor's own session remembers",
    "auth_cookie": "sessions",
    "cache": "a cache",
}


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    (site.state / "trac.ini").write_text(CONFIG)
    site.run(
        site.prefix / "bin/trac-admin",
        "workshop",
        "initenv",
        "Workshop",
        "sqlite:db/trac.db",
        "--config=trac.ini",
    )
    site.write_records()
    site.run(site.prefix / "bin/python", site.source / "seed.py", *CATEGORIES)
    return [
        site.prefix / "bin/tracd",
        "--single-env",
        "--hostname",
        "127.0.0.1",
        "--port",
        str(site.port),
        "workshop",
    ]


def dump(site: Site) -> Iterator[str]:
    yield from dumps.sqlite(site.state / "workshop/db/trac.db", NOT_CONTENT)
    yield from dumps.files(site.state / "workshop/files", {})


def sample_write(site: Site, client: Client) -> None:
    """A visitor may not write, so this is the administrator's command."""
    admin = site.prefix / "bin/trac-admin"
    site.run(admin, "workshop", "milestone", "add", "Stocktaking")
