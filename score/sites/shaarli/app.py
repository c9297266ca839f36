"""Shaarli under PHP's built-in server, behind its login: a bookmark per record."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from random import Random
from typing import Any

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18128

LIBRARIES = [
    *("php-cli", "php-curl", "php-gd", "php-intl", "php-mbstring", "php-xml"),
    *("php-arthurhoaro-web-thumbnailer", "php-klogger", "php-malkusch-lock"),
    *("php-netscape-bookmark-parser", "php-oscarotero-gettext", "php-parsedown"),
    *("php-parsedown-extra", "php-pubsubhubbub-publisher", "php-slim"),
]
HOSTS = ("benchnotes.test", "oldtools.test", "menders.test", "guildpress.test")
TOPICS = ("howto", "video", "supplier", "history", "safety", "toread")
SALT = "workshop"
NOT_CONTENT = {
    "datastore.php": "dumped as bookmarks",
    "log.txt": "the log of logins",
    "ipbans.php": "counts of failed logins",
    "updates.txt": "marks of its own migrations, which run at the first login",
}


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    site.apt_unpack(f"shaarli={site.spec['version']}", "fonts-fork-awesome")
    (site.prefix / "usr/share/shaarli/cache").unlink()  # it points into a system folder


def bookmark(record: Record) -> dict[str, Any]:
    draw = Random(record.serial)
    day = date(2023, 1, 1) + timedelta(days=8 * record.number + draw.randrange(8))
    return {
        "title": f"Mending the {record.title.lower()}",
        "url": f"https://{draw.choice(HOSTS)}/p/{draw.randrange(10**4, 10**5)}",
        "description": f"{record.note} Serial: {record.serial}",
        "tags": [record.category, *draw.sample(TOPICS, draw.randint(1, 2))],
        "private": draw.random() < 0.25,
        "created": f"{day} 12:00:00",
    }


def prepare(site: Site) -> Command:
    """Debian's build names system folders, so the copy is pointed at the state folder."""
    root = site.state / "shaarli"
    shutil.copytree(site.prefix / "usr/share/shaarli", root)
    for name in ("index.php", "init.php", "application/config/ConfigManager.php"):
        text = (root / name).read_text().replace("/usr/share/shaarli", str(root))
        for folder in ("/var/lib/shaarli", "/var/cache/shaarli"):
            text = text.replace(folder, str(site.state))
        (root / name).write_text(text)
    for folder in ("data", "tmp", "cache", "pagecache", "sessions"):
        (site.state / folder).mkdir()
    user, password = (site.spec["login"][key] for key in ("username", "password"))
    digest = hashlib.sha1(f"{password}{user}{SALT}".encode()).hexdigest()
    config = {
        "credentials": {"login": user, "salt": SALT, "hash": digest},
        "general": {
            "title": "Workshop links",
            "timezone": "UTC",
            "retrieve_description": False,
            "enable_async_metadata": False,
            "enabled_plugins": [],
        },
        "privacy": {"force_login": True, "hide_public_links": True},
        "thumbnails": {"mode": "none"},
        "updates": {"check_updates": False},
    }
    (site.state / "data/config.json.php").write_text(
        f"<?php /*\n{json.dumps(config)}\n*/ ?>"
    )
    bookmarks = [bookmark(record) for record in site.records()]
    (site.state / "bookmarks.json").write_text(json.dumps(bookmarks))
    site.run("php", site.source / "store.php", "fill")
    site.variables = {"PHP_CLI_SERVER_WORKERS": "4", **NO_OTHER_HOSTS}
    return [
        *("php", "-d", f"session.save_path={site.state / 'sessions'}"),
        *("-d", "allow_url_fopen=0", "-S", f"127.0.0.1:{site.port}", "-t", root),
    ]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"login": login["username"], "password": login["password"]}
    client.submit(login["url"], login["url"], fields)


def seed(site: Site) -> None:
    """The first login runs its migrations, which would pass for a change."""
    client = Client(site.url)
    log_in(client, site.spec["login"])
    client.request("GET", "/")


def dump(site: Site) -> Iterator[str]:
    bookmarks = json.loads(site.output("php", site.source / "store.php", "dump"))
    yield from dumps.rows("bookmark", ["id"], bookmarks, {})
    yield from dumps.files(site.state / "data", NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    client.submit("/admin/tags", "/admin/tags", {"fromtag": "video", "deletetag": "1"})
