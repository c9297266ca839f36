"""Datasette: an `items` table with full-text search, and a stored query that writes."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict

import dumps
from common import Command, Site

PORT = 18102

SCHEMA = """
create table items (
    id integer primary key, title text, category text, town text, note text, serial text);
create virtual table items_fts using fts5 (title, note, content="items", content_rowid="id");
create table reminders (id integer primary key, message text);
"""
METADATA = {
    "title": "Workshop ledger",
    "databases": {
        "workshop": {
            "tables": {"items": {"facets": ["category", "town"]}},
            "queries": {
                "add_reminder": {
                    "title": "Add a reminder",
                    "sql": "insert into reminders (message) values (:message)",
                    "write": True,
                    "on_success_redirect": "/workshop/reminders",
                }
            },
        }
    },
}


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    with closing(sqlite3.connect(site.state / "workshop.db")) as db, db:
        db.executescript(SCHEMA)
        db.executemany(
            "insert into items values (:number, :title, :category, :town, :note, :serial)",
            map(asdict, site.records()),
        )
        db.execute("insert into items_fts (items_fts) values ('rebuild')")
    (site.state / "metadata.json").write_text(json.dumps(METADATA))
    return [
        site.prefix / "bin/datasette",
        "serve",
        "workshop.db",
        "--metadata",
        "metadata.json",
        "--host",
        "127.0.0.1",
        "--port",
        str(site.port),
        "--setting",
        "default_page_size",
        "20",
    ]


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "workshop.db", {})
