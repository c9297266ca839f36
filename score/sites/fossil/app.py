"""Fossil under its own server: a wiki page and a ticket per record."""

from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18116

REPOSITORY = "workshop.fossil"
SETTINGS = """
replace into config(name, value, mtime) values
    ('project-name', 'Workshop', now()), ('backoffice-disable', 1, now()),
    ('search-wiki', 1, now()), ('search-tkt', 1, now());
"""
HOME = "Every item has a [/wcontent|wiki page] and a [/reportlist|ticket]."
NOT_CONTENT = {
    "accesslog": "an access log",
    "fts*": "the search index",
    "config:baseurl:*": "a log of the addresses by which it was reached",
    "config:captcha-secret": "signs anonymous sessions, and is made on first use",
    "user.cookie": "sessions",
    "user.ipaddr": "sessions",
    "user.cexpire": "sessions",
}


def install(site: Site) -> None:
    site.apt_install("libfuse2")
    site.apt_unpack(f"fossil={site.spec['version']}")


def prepare(site: Site) -> Command:
    program = site.prefix / "usr/bin/fossil"
    site.variables = {"USER": "desk"}

    def fossil(*words: str) -> None:
        site.run(program, *words, "-R", REPOSITORY)

    def page(name: str, text: str) -> None:
        (site.state / "page.txt").write_text(text, encoding="utf-8")
        fossil("wiki", "create", name, "page.txt")

    site.run(program, "init", REPOSITORY)
    fossil("sql", SETTINGS)
    page("Workshop", HOME)
    for r in site.records():
        page(r.title, f"{r.note}\n\nSerial: {r.serial}")
        fossil(
            *("ticket", "add", "title", f"Repair {r.slug}", "subsystem", r.category),
            *("status", "Open", "type", "Incident", "comment", f"From {r.town}."),
        )
    return [program, "server", "--nojail", "-P", f"127.0.0.1:{site.port}", REPOSITORY]


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / REPOSITORY, NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    """A visitor may not write, so this is the owner's command."""
    ticket = ("ticket", "add", "title", "Order flux", "--user", "desk")
    site.run(site.prefix / "usr/bin/fossil", *ticket, "-R", REPOSITORY)
