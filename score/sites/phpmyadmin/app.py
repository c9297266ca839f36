"""phpMyAdmin on MariaDB under PHP's built-in server, behind its login: a row per record."""

import getpass
import json
import re
from collections.abc import Iterator
from datetime import date, timedelta
from random import Random

import dumps
from common import CATEGORIES, NO_OTHER_HOSTS, TOWNS, Client, Command, Record, Site

PORT = 18145

LIBRARIES = [
    *("php-cli", "php-mbstring", "php-mysql", "php-xml", "php-composer-ca-bundle"),
    *("php-google-recaptcha", "php-mariadb-mysql-kbs", "php-nikic-fast-route"),
    *("php-phpmyadmin-motranslator", "php-phpmyadmin-shapefile", "php-slim-psr7"),
    *("php-phpmyadmin-sql-parser", "php-psr-http-factory", "php-symfony-config"),
    *("php-symfony-dependency-injection", "php-symfony-expression-language"),
    *("php-symfony-polyfill-php80", "php-twig", "php-twig-i18n-extension"),
    *("php-webmozart-assert", "libaio1", "libnuma1", "liburing2"),
]
UNPACKED = [
    *("libjs-codemirror", "libjs-jquery", "libjs-jquery-mousewheel", "libjs-jquery-ui"),
    *("libjs-jquery-tablesorter", "libjs-jquery-timepicker", "mariadb-server-core"),
    "mariadb-client-core",
]
CONFIG = """\
[mariadbd]
user = {user}
basedir = {prefix}/usr
datadir = {state}/db
lc-messages-dir = {prefix}/usr/share/mysql
socket = db.sock
pid-file = db.pid
bind-address = 127.0.0.1
port = {port}
skip-name-resolve
character-set-server = utf8mb4
innodb-log-file-size = 8M
innodb-buffer-pool-size = 32M
innodb-flush-log-at-trx-commit = 0
"""
COLUMNS = {
    "workshop.items": "title varchar(60), category varchar(20), note text, serial char(9)",
    "workshop.invoices": "reference char(9), item_id int, issued_on date,"
    " amount_due decimal(8,2), status enum('paid','open','overdue')",
    "workshop.price_list": "service varchar(20), hourly_rate int",
    "workshop.suppliers": "name varchar(60), town varchar(30)",
    "website.announcements": "headline varchar(80)",
    "website.opening_hours": "weekday varchar(10), closes_at int",
}


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    site.apt_unpack(f"phpmyadmin={site.spec['version']}", *UNPACKED)
    paths = site.prefix / "usr/share/phpmyadmin/libraries/vendor_config.php"
    system, own = "'/etc/phpmyadmin/config.inc.php'", "getenv('PMA_CONFIG')"
    paths.write_text(paths.read_text().replace(system, own))


def invoice(record: Record) -> tuple[object, ...]:
    draw = Random(record.serial)
    return (
        f"INV-{draw.randrange(10**4, 10**5)}",
        record.number,
        str(date(2024, 1, 8) + timedelta(days=3 * record.number)),
        draw.randrange(2000, 60000) / 100,
        draw.choices(["paid", "open", "overdue"], [6, 3, 1])[0],
    )


def statements(site: Site) -> Iterator[str]:
    """The user has rights to the two databases alone, and so none to files."""
    records = site.records()
    rows: dict[str, list[tuple[object, ...]]] = {
        "items": [(r.title, r.category, r.note, r.serial) for r in records],
        "invoices": [invoice(record) for record in records],
        "price_list": [(name, 30 + 3 * len(name)) for name in CATEGORIES],
        "suppliers": [(f"{town} Fittings", town) for town in TOWNS],
        "announcements": [(f"Evening class in {name}",) for name in CATEGORIES],
        "opening_hours": [("Tuesday", 17), ("Friday", 18), ("Saturday", 13)],
    }
    yield "set names utf8mb4"
    for table, columns in COLUMNS.items():
        database, name = table.split(".")
        values = ", ".join(repr((n, *row)) for n, row in enumerate(rows[name], 1))
        yield f"create database if not exists {database}"
        yield f"create table {table} (id int primary key auto_increment, {columns})"
        yield f"insert into {table} values {values}"
    user = f"'{site.spec['login']['username']}'@'127.0.0.1'"
    yield f"create user {user} identified by '{site.spec['login']['password']}'"
    for database in ("workshop", "website"):
        yield f"grant all on {database}.* to {user}"


def fill(site: Site) -> None:
    for folder in ("tmp", "sessions"):
        (site.state / folder).mkdir()
    (site.state / "my.cnf").write_text(
        CONFIG.format(
            user=getpass.getuser(),
            prefix=site.prefix,
            state=site.state,
            port=site.port + 100,
        )
    )
    seed = "".join(f"{statement};\n" for statement in statements(site))
    (site.state / "seed.sql").write_text(seed, encoding="utf-8")
    site.run(
        site.prefix / "usr/bin/mariadb-install-db",
        *(f"--defaults-file={site.state / 'my.cnf'}", f"--basedir={site.prefix}/usr"),
        *(f"--datadir={site.state / 'db'}", "--skip-test-db", "--skip-name-resolve"),
    )


def prepare(site: Site) -> Command:
    site.variables = {
        "PMA_CONFIG": str(site.source / "config.inc.php"),
        "DATABASE_PORT": str(site.port + 100),
        "PHP_CLI_SERVER_WORKERS": "4",
        **NO_OTHER_HOSTS,
    }
    site.fill_once(fill)
    return [
        *("sh", site.source / "serve.sh", site.prefix, str(site.port)),
        *(site.spec["login"]["username"], site.spec["login"]["password"]),
    ]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"pma_username": login["username"], "pma_password": login["password"]}
    if "pma_password" in client.submit(login["url"], "/index.php?route=/", fields):
        raise OSError("the login was refused")


def dump(site: Site) -> Iterator[str]:
    tables = site.output(
        *("php", site.source / "dump.php", str(site.port + 100)),
        *(site.spec["login"]["username"], site.spec["login"]["password"]),
    )
    for table, definition, rows in map(json.loads, tables.splitlines()):
        definition = re.sub(r" AUTO_INCREMENT=\d+", "", definition)  # follows the rows
        yield dumps.line("table", table, {"definition": definition}, {})
        if rows:
            yield from dumps.rows(table, list(rows[0])[:1], rows, {})


def sample_write(site: Site, client: Client) -> None:
    query = {"sql_query": "insert into announcements (headline) values ('Closed')"}
    page = "/index.php?route=/database/sql&db=website"
    client.submit(page, "/index.php?route=/import", query)
