"""Trac under its own server: a ticket per record, a component per category."""

from common import CATEGORIES, Command, Site

PORT = 18110

CONFIG = """\
[query]
items_per_page = 20
[report]
items_per_page = 20
[header_logo]
src = common/trac_banner.png
"""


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
