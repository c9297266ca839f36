"""Calibre-Web over a library with a book per record, and two shelves in an order of their own."""

import runpy
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from uuid import NAMESPACE_OID, uuid5

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Site

PORT = 18124

SHELVES = {"To read": (58, 3, 71, 22, 46), "Reading group": (35, 80, 11, 64)}
MADE = "2024-06-01 09:00:00.000000"
# Books drawn at random above each listing would make its rows differ from run to run.
RANDOM_BOOKS = 1
SETTINGS = """
update settings set config_calibre_dir = ?, config_calibre_uuid = ?, config_port = ?,
    config_books_per_page = 20
"""
NOT_CONTENT = {
    "user_session": "sessions",
    "flask_settings": "the key that signs sessions",
}


def install(site: Site) -> None:
    site.pip_install()


def fill(site: Site) -> None:
    library = runpy.run_path(str(site.source / "library.py"))
    library["write"](site.state / "library", site.records())
    login = site.spec["login"]
    site.run(site.prefix / "bin/cps", "-s", f"{login['username']}:{login['password']}")
    insert = library["insert"]
    with closing(sqlite3.connect(site.state / "app.db")) as db, db:
        db.execute(SETTINGS, [str(site.state / "library"), library["UUID"], site.port])
        db.execute("update user set sidebar_view = sidebar_view & ~?", [RANDOM_BOOKS])
        for name, books in SHELVES.items():
            shelf = insert(
                db,
                "shelf",
                name=name,
                uuid=str(uuid5(NAMESPACE_OID, name)),
                user_id=1,
                is_public=0,
                kobo_sync=0,
                created=MADE,
                last_modified=MADE,
            )
            for place, book in enumerate(books, 1):
                entry = {"book_id": book, '"order"': place, "date_added": MADE}
                insert(db, "book_shelf_link", shelf=shelf, **entry)


def prepare(site: Site) -> Command:
    # Its buttons for updates and for metadata have no switch.
    site.variables = {"CALIBRE_DBPATH": str(site.state), **NO_OTHER_HOSTS}
    site.fill_once(fill)
    return [site.prefix / "bin/cps", "-i", "127.0.0.1"]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"username": login["username"], "password": login["password"]}
    client.submit(login["url"], login["url"], fields)


def dump(site: Site) -> Iterator[str]:
    yield from dumps.sqlite(site.state / "app.db", NOT_CONTENT)
    yield from dumps.sqlite(site.state / "library/metadata.db", {})
    yield from dumps.files(site.state / "library", {"metadata.db*": "dumped above"})
