"""Kanboard on SQLite under PHP's built-in server, behind its login: a task per record."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

import dumps
from common import APT, NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18134

LIBRARIES = [
    *("php-cli", "php-curl", "php-gd", "php-mbstring", "php-sqlite3", "php-xml"),
    *("composer", "php-christianriesen-otp", "php-eluceo-ical", "php-gregwar-captcha"),
    *("php-matthiasmullie-minify", "php-parsedown", "php-pimple", "php-psr-log"),
    *("php-swiftmailer", "php-symfony-console", "php-symfony-event-dispatcher"),
    "php-symfony-finder",
]
PEOPLE = {
    "odile": "Odile Varnhagen",
    "tomasz": "Tomasz Quillfeather",
    "ines": "Inès Marrowby",
}
TAGS = ("fragile", "insured", "rush", "warranty")
STEPS = ("Photograph it", "Order parts", "Send the estimate", "Polish", "Pack it")
REMARKS = (
    "The owner agreed to the estimate.",
    "The parts are a week late.",
    "An older repair has to be undone first.",
    "The owner will collect it in person.",
)
NOT_CONTENT = {
    "last_logins": "the log of logins",
    "remember_me": "sessions",
    "sessions": "sessions",
    "users.nb_failed_login": "the count of failed logins",
}


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    site.apt_unpack("fonts-font-awesome", "libjs-jquery-ui")
    unpack_from_unstable(site, f"kanboard={site.spec['version']}")
    # It points into a system folder. Without it, the settings come from the environment.
    (site.prefix / "usr/share/kanboard/config.php").unlink()


def unpack_from_unstable(site: Site, package: str) -> None:
    """Debian 12 has no Kanboard. An index of its own leaves the system's sources alone."""
    apt = site.prefix / "apt"
    (apt / "lists/partial").mkdir(parents=True)
    mirrors = subprocess.check_output(
        [
            *("apt-get", "indextargets", "--format", "$(REPO_URI)"),
            *("Label: Debian", "Identifier: Packages"),
        ],
        text=True,
    )
    (apt / "sources.list").write_text(f"deb {mirrors.split()[0]} unstable main\n")
    options = [
        *("-o", f"Dir::Etc::SourceList={apt / 'sources.list'}"),
        *("-o", "Dir::Etc::SourceParts=-"),
        *("-o", f"Dir::State::Lists={apt / 'lists'}"),
        *("-o", f"Dir::Cache={apt}"),
    ]
    site.installer(*APT, *options, "update")
    site.apt_unpack(*options, package)
    shutil.rmtree(apt)


def card(record: Record) -> dict[str, Any]:
    draw = Random(record.serial)
    created = datetime(2024, 1, 8, 9, tzinfo=UTC) + timedelta(days=3 * record.number)
    closed = draw.random() < 0.15
    return {
        "project": {0: "Museum loans", 4: "Commissions"}.get(
            record.number % 9, "Repairs"
        ),
        "title": f"Mend the {record.title.lower()}",
        "description": f"{record.note}\n\nSerial: {record.serial}",
        "category": record.category,
        "column": 3 if closed else draw.randrange(3),
        "closed": closed,
        "owner": draw.choice([*PEOPLE, *PEOPLE, "admin", None]),
        "color": draw.choice(["yellow", "blue", "green", "orange"]),
        "priority": draw.randrange(4),
        "tags": draw.sample(TAGS, draw.randrange(3)),
        "created": int(created.timestamp()),
        "due": int((created + timedelta(days=draw.randrange(20, 90))).timestamp()),
        "subtasks": draw.sample(STEPS, draw.randrange(4)),
        "comments": [
            {"by": draw.choice(list(PEOPLE)), "text": text}
            for text in draw.sample(REMARKS, draw.randrange(3))
        ],
    }


def fill(site: Site) -> None:
    for folder in ("data/files", "plugins", "sessions"):
        (site.state / folder).mkdir(parents=True)
    content = {
        "url": f"{site.url}/",
        "password": site.spec["login"]["password"],
        "people": PEOPLE,
        "cards": [card(record) for record in site.records()],
    }
    (site.state / "content.json").write_text(json.dumps(content))
    site.run("php", site.source / "seed.php", site.prefix / "usr/share/kanboard")


def prepare(site: Site) -> Command:
    site.variables = {
        "DATA_DIR": str(site.state / "data"),
        "PLUGINS_DIR": str(site.state / "plugins"),
        "SESSION_HANDLER": "php",
        "MAIL_CONFIGURATION": "false",
        "PHP_CLI_SERVER_WORKERS": "4",
        **NO_OTHER_HOSTS,
    }
    site.fill_once(fill)
    return [
        *("php", "-d", f"session.save_path={site.state / 'sessions'}"),
        *("-d", "allow_url_fopen=0", "-d", "sendmail_path=/bin/true"),
        *("-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{site.port}"),
        *("-t", site.prefix / "usr/share/kanboard"),
    ]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"username": login["username"], "password": login["password"]}
    client.submit(login["url"], "/?controller=AuthController&action=check", fields)


def dump(site: Site) -> Iterator[str]:
    yield from dumps.sqlite(site.state / "data/db.sqlite", NOT_CONTENT)
    yield from dumps.files(site.state / "data/files", {})


def sample_write(site: Site, client: Client) -> None:
    page = "/?controller=CategoryController&project_id=1&action="
    client.submit(f"{page}create", f"{page}save", {"name": "gilding"})
