"""Adminer under PHP's built-in server, over a SQLite database of customers and repairs."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from itertools import product
from random import Random

import dumps
from common import TOWNS, Client, Command, Site

PORT = 18129

SCHEMA = """
create table customers (
    id integer primary key, name text not null, town text, phone text);
create table items (
    id integer primary key, title text not null, serial text, finish text,
    customer_id integer references customers (id));
create table repairs (
    id integer primary key, ticket text not null, item_id integer references items (id),
    trade text, status text, price integer, received text);
"""
FIRST = "Odile Tamsin Bertil Yusuf Marit Ignace Noor Emeka"
LAST = "Ferrand Roake Agren Demirci Sool Wouters Halabi Obuya"
STATUSES = ("collected", "ready", "waiting", "cancelled")
REPAIRS = 180


def install(site: Site) -> None:
    site.apt_install("php-cli", "php-mbstring", "php-sqlite3")
    site.apt_unpack(f"adminer={site.spec['version']}")


def fill(site: Site, db: sqlite3.Connection) -> None:
    def insert(table: str, *row: object) -> None:
        db.execute(f"insert into {table} values (null{', ?' * len(row)})", row)

    draw, records = Random("adminer"), site.records()
    names = [" ".join(pair) for pair in product(FIRST.split(), LAST.split())]
    draw.shuffle(names)
    db.executescript(SCHEMA)
    for name in names:
        insert("customers", name, draw.choice(TOWNS), f"555-{draw.randint(1000, 9999)}")
    for item in records:
        owner = draw.randint(1, len(names))
        insert("items", item.title, item.serial, item.finish, owner)
    for number, ticket in enumerate(draw.sample(range(10**4, 10**5), REPAIRS)):
        item = draw.choice(records)
        (status,) = draw.choices(STATUSES, [55, 20, 15, 10])
        day = str(date(2024, 1, 1) + timedelta(days=2 * number))
        price = draw.randint(100, 2400)
        insert("repairs", f"R{ticket}", item.number, item.category, status, price, day)


def prepare(site: Site) -> Command:
    with closing(sqlite3.connect(site.state / "workshop.db")) as db, db:
        fill(site, db)
    (site.state / "tmp").mkdir()
    # PHP may run a script in its own folder, where the database is then looked for.
    shutil.copy(site.source / "index.php", site.state)
    site.variables = {
        "ADMINER": str(site.prefix / "usr/share/adminer"),
        "ADMINER_USER": site.spec["login"]["username"],
        "ADMINER_PASSWORD": site.spec["login"]["password"],
        "PHP_CLI_SERVER_WORKERS": "4",
        "TMPDIR": str(site.state / "tmp"),
    }
    return [
        *("php", "-d", f"session.save_path={site.state / 'tmp'}"),
        *("-d", f"open_basedir={site.home}", "-d", "allow_url_fopen=0"),
        *("-S", f"127.0.0.1:{site.port}", site.state / "index.php"),
    ]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"auth[username]": login["username"], "auth[password]": login["password"]}
    client.submit(login["url"], login["url"], fields)


def dump(site: Site) -> Iterator[str]:
    database = site.state / "workshop.db"
    yield from dumps.sqlite(database, {})
    with dumps.reading(database) as db:
        schema = map(dict, db.execute("select name, sql from sqlite_schema"))
        yield from dumps.rows("schema", ["name"], schema, {})


def sample_write(site: Site, client: Client) -> None:
    page = f"/?sqlite=&username={site.spec['login']['username']}&db=workshop.db&sql="
    client.submit(page, page, {"query": "delete from repairs where id = 1"})
