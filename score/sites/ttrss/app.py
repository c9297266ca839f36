"""Tiny Tiny RSS on PostgreSQL under PHP's built-in server: an article per record."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from random import Random
from typing import Any
from urllib.parse import urlencode
from urllib.request import BaseHandler, Request

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18138

LIBRARIES = [
    *("php-cli", "php-curl", "php-gd", "php-intl", "php-mbstring", "php-pgsql"),
    *("php-xml", "libicu72", "libldap-2.5-0", "libreadline8", "libxslt1.1", "tzdata"),
]
UNPACKED = [
    *("fonts-material-design-icons-iconfont", "libjs-dojo-core", "libjs-dojo-dijit"),
    *("libjs-prototype", "libjs-scriptaculous", "php-php-gettext", "php-psr-log"),
    *("phpqrcode", "postgresql-15", "postgresql-client-15"),
]
FEEDS = [
    {"title": "Bench Notes", "host": "benchnotes.test", "category": "Crafts"},
    {"title": "The Menders' Gazette", "host": "menders.test", "category": "Crafts"},
    {"title": "Old Tools Weekly", "host": "oldtools.test", "category": "Collecting"},
    {"title": "Saleroom Diary", "host": "saleroom.test", "category": "Collecting"},
    {"title": "Guild Press", "host": "guildpress.test", "category": "Trade news"},
    {"title": "Harbour Courier", "host": "courier.test", "category": "Trade news"},
]
HEADLINES = ("Mending the {}", "A closer look at the {}", "Who made this {}?")
AUTHORS = ("Odile Varnhagen", "Tomasz Quillfeather", "Inès Marrowby")
LABELS = ("Read later", "For the apprentices")
SALT = "workshop"
NOT_CONTENT = {
    "ttrss_sessions": "sessions",
    "ttrss_users.last_login": "the time of the last login",
    "ttrss_feeds.last_viewed": "the time of the last access, which no page shows",
    "ttrss_error_log": "a log",
    "ttrss_*_cache*": "caches, both tables and columns",
    "ttrss_entries.tsvector_combined": "the search index",
}
# For the tables that have no `id`.
KEYS = {
    "ttrss_linked_feeds": ["feed_url"],
    "ttrss_prefs": ["pref_name"],
    "ttrss_user_entries": ["int_id"],
    "ttrss_user_labels2": ["label_id", "article_id"],
    "ttrss_user_prefs": ["owner_uid", "profile", "pref_name"],
    "ttrss_version": ["schema_version"],
}
EVERY_TABLE = r"""
select format('select jsonb_build_array(%L, jsonb_agg(t)) from %I t', tablename, tablename)
from pg_tables where schemaname = 'public' \gexec
"""


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    site.apt_unpack(f"tt-rss={site.spec['version']}", *UNPACKED)
    for link in ("config.php", "feed-icons"):  # they point into system folders
        (site.prefix / "usr/share/tt-rss/www" / link).unlink()
    for unused in ("lib/postgresql/15/lib/bitcode", "share/doc", "share/locale"):
        shutil.rmtree(site.prefix / "usr" / unused)  # each start copies the rest


def article(record: Record) -> dict[str, Any]:
    draw = Random(record.serial)
    feed = draw.randrange(len(FEEDS))
    return {
        "id": record.number,
        "feed": feed + 1,
        "title": draw.choice(HEADLINES).format(record.title.lower()),
        "link": f"https://{FEEDS[feed]['host']}/p/{draw.randrange(10**4, 10**5)}",
        "content": f"<p>{record.note}</p><p>Serial: {record.serial}</p>",
        "author": draw.choice(AUTHORS),
        "hours_old": 5 * (91 - record.number),
        "tag": record.category,
        "unread": draw.random() < 0.8,
        "starred": draw.random() < 0.12,
        "label": draw.choice(LABELS) if draw.random() < 0.2 else None,
    }


def prepare(site: Site) -> Command:
    digest = hashlib.sha256(f"{SALT}{site.spec['login']['password']}".encode())
    content = {
        "salt": SALT,
        "hash": f"MODE2:{digest.hexdigest()}",
        "feeds": [{"id": n, **feed} for n, feed in enumerate(FEEDS, 1)],
        "articles": [article(record) for record in site.records()],
    }
    (site.state / "content.json").write_text(json.dumps(content))
    (site.state / "dump.sql").write_text(EVERY_TABLE)
    site.variables = {
        "PHP_CLI_SERVER_WORKERS": "4",
        "SITE_URL": f"{site.url}/",
        **NO_OTHER_HOSTS,
    }
    return ["sh", site.source / "serve.sh", site.prefix, str(site.port)]


class AsItsScript(BaseHandler):
    """Posts a JSON body as the page's script would: as a form, with the session's token."""

    handler_order = 100  # before the body's length is measured

    def __init__(self, token: str) -> None:
        self.token = token

    def http_request(self, request: Request) -> Request:
        if request.get_header("Content-type") == "application/json":
            assert isinstance(request.data, bytes)
            fields = json.loads(request.data) | {"csrf_token": self.token}
            request.data = urlencode(fields).encode()
            request.remove_header("Content-type")
        return request


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"op": "login", "login": login["username"], "password": login["password"]}
    page = client.submit(login["url"], "/public.php", fields)
    token = re.search(r'__csrf_token = "(\w+)"', page)
    if not token:
        raise OSError("the login was refused")
    client.opener.add_handler(AsItsScript(token[1]))


def seed(site: Site) -> None:
    """The first login stores the default preferences, which would pass for a change."""
    log_in(Client(site.url), site.spec["login"])


def dump(site: Site) -> Iterator[str]:
    tables = site.output(
        site.prefix / "usr/lib/postgresql/15/bin/psql",
        *("-XAt", "--set=ON_ERROR_STOP=1", f"--host={(site.state / 'run').resolve()}"),
        *("--username=ttrss", "--dbname=postgres", "--file=dump.sql"),
    )
    for table, rows in map(json.loads, tables.splitlines()):
        if rows and not dumps.is_left_out(table, NOT_CONTENT):
            yield from dumps.rows(table, KEYS.get(table, ["id"]), rows, NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    score = {"op": "article", "method": "setScore", "id": "1", "score": "5"}
    client.request("POST", "/backend.php", score)
