"""Roundcube on SQLite, over an IMAP server in memory (pymap): a message per record."""

import imaplib
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from email.message import EmailMessage
from itertools import product
from random import Random

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18144

LIBRARIES = [
    *("php-cli", "php-intl", "php-mbstring", "php-sqlite3", "php-xml", "php-pear"),
    *("php-auth-sasl", "php-mail-mime", "php-net-smtp", "php-masterminds-html5"),
    "php-guzzlehttp-guzzle",
]
SCRIPTS = [
    *("libjs-bootstrap4", "libjs-jquery", "libjs-jquery-minicolors"),
    *("libjs-jquery-ui", "libjs-jstimezonedetect"),
]
PEOPLE = list(
    product(
        ("Odile", "Tomasz", "Ines", "Yusuf", "Maren", "Casper"),
        ("Varnhagen", "Quillfeather", "Marrowby", "Oakhollow", "Tarnwell", "Brisket"),
    )
)
FOLDERS = ("Drafts", "Sent", "Junk", "Trash", "Estimates")
SUBJECTS = ("About my {}", "Is the {} ready?", "Collecting the {}")
NOT_CONTENT = {
    "session": "sessions",
    "cache*": "caches",
    "users.last_login": "the time of the last login",
    "users.failed_login*": "failed logins",
}


def install(site: Site) -> None:
    site.pip_install()
    site.apt_install(*LIBRARIES)
    site.apt_unpack(f"roundcube-core={site.spec['version']}", *SCRIPTS)
    # These point into system folders.
    www = site.prefix / "usr/share/roundcube"
    (www / "plugins/jqueryui/config.inc.php").unlink()
    start = www / "program/include/iniset.php"
    here = "dirname(__DIR__, 2) . '/'"
    start.write_text(start.read_text().replace("'/var/lib/roundcube/'", here))


def prepare(site: Site) -> Command:
    www = site.prefix / "usr/share/roundcube"
    shutil.copytree(site.prefix / "etc/roundcube", site.state / "config")
    shutil.copy(site.source / "config.inc.php", site.state / "config")
    with closing(sqlite3.connect(site.state / "roundcube.db")) as db:
        db.executescript(f"begin;{(www / 'SQL/sqlite.initial.sql').read_text()};commit")
    site.variables = {
        "ROUNDCUBE_CONFIG_DIR": str(site.state / "config"),
        "IMAP_PORT": str(site.port + 100),
        "IMAP_USERNAME": site.spec["login"]["username"],
        "IMAP_PASSWORD": site.spec["login"]["password"],
        "SMTP_PORT": str(site.port + 200),
        "PHP_CLI_SERVER_WORKERS": "4",
        **NO_OTHER_HOSTS,
    }
    return ["sh", site.source / "serve.sh", www, str(site.port)]


def mailbox(site: Site) -> imaplib.IMAP4:
    """Waits for the IMAP server, which may come up after the web server."""
    deadline = time.monotonic() + 60
    while True:
        try:
            imap = imaplib.IMAP4("127.0.0.1", site.port + 100, timeout=60)
            break
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
    imap.login(site.spec["login"]["username"], site.spec["login"]["password"])
    return imap


def address(first: str, last: str) -> str:
    return f"{first}@{last}.test".lower()


def deliver(imap: imaplib.IMAP4, record: Record) -> None:
    draw = Random(record.serial)
    first, last = draw.choice(PEOPLE)
    estimate = record.number % 8 == 0
    subject = "Estimate for the {}" if estimate else draw.choice(SUBJECTS)
    sent = datetime(2024, 2, 5, 9, tzinfo=UTC) + timedelta(hours=29 * record.number)
    message = EmailMessage(policy.SMTP)
    message["From"] = f"{first} {last} <{address(first, last)}>"
    message["To"] = "admin@workshop.test"
    message["Subject"] = subject.format(record.title.lower())
    message["Date"] = sent
    message["Message-ID"] = f"<{record.uuid}@workshop.test>"
    text = f"Hello,\n\n{record.note}\nIts serial is {record.serial}.\n\n{first}"
    message.set_content(text, cte="8bit")
    flags = ["\\Seen"] * (draw.random() < 0.85) + ["\\Flagged"] * (draw.random() < 0.1)
    folder = "Estimates" if estimate else "INBOX"
    date = imaplib.Time2Internaldate(sent)
    imap.append(folder, f"({' '.join(flags)})", date, message.as_bytes())


def contact(first: str, last: str) -> tuple[str, ...]:
    name, email = f"{first} {last}", address(first, last)
    card = [
        *("BEGIN:VCARD", "VERSION:3.0", f"N:{last};{first};;;", f"FN:{name}"),
        f"EMAIL;TYPE=INTERNET;TYPE=HOME:{email}",
        f"TEL;TYPE=home:01632 960{Random(name).randrange(1000):03}",
        "END:VCARD",
    ]
    return name, email, first, last, "\r\n".join(card), f" {name} {email}".lower()


def seed(site: Site) -> None:
    with mailbox(site) as imap:
        for folder in FOLDERS:
            imap.create(folder)
        for folder in ("INBOX", *FOLDERS):
            imap.subscribe(folder)
        for record in site.records():
            deliver(imap, record)
    log_in(Client(site.url), site.spec["login"])  # the first login makes the user
    with closing(sqlite3.connect(site.state / "roundcube.db", timeout=30)) as db, db:
        db.executemany(
            "insert into contacts (user_id, name, email, firstname, surname, vcard, words)"
            " values (1, ?, ?, ?, ?, ?, ?)",
            [contact(*person) for person in PEOPLE],
        )


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"_user": login["username"], "_pass": login["password"]}
    page = client.submit(login["url"], "/?_task=login", fields)
    token = re.search(r'"request_token":"(\w+)"', page)
    if not token or '"task":"mail"' not in page:
        raise OSError("the login was refused")
    client.headers["X-Roundcube-Request"] = token[1]


def messages(imap: imaplib.IMAP4, folder: str) -> Iterator[str]:
    if imap.select(folder, readonly=True)[1] == [b"0"]:
        return
    for part in imap.fetch("1:*", "(UID FLAGS BODY.PEEK[])")[1]:
        if isinstance(part, tuple):
            uid = re.findall(r"UID (\d+)", part[0].decode())[0]
            flags = {flag.decode() for flag in imaplib.ParseFlags(part[0])}
            fields = {
                "subject": message_from_bytes(part[1])["Subject"],
                "flags": sorted(flags - {"\\Recent"}),
                "content": dumps.digest(part[1]),
            }
            yield dumps.line("message", f"{folder},{uid}", fields, {})


def dump(site: Site) -> Iterator[str]:
    yield from dumps.sqlite(site.state / "roundcube.db", NOT_CONTENT)
    with mailbox(site) as imap:
        every, subscribed = (
            [row.decode().split(' "/" ')[1] for row in rows if isinstance(row, bytes)]
            for _, rows in (imap.list(), imap.lsub())
        )
        for folder in every:
            yield dumps.line("folder", folder, {"subscribed": folder in subscribed}, {})
            yield from messages(imap, folder)


def sample_write(site: Site, client: Client) -> None:
    page = "/?_task=addressbook&_source=0&_action="
    fields = {"_firstname": "Wren", "_surname": "Aldercott"}
    client.submit(f"{page}add", f"{page}save", fields)
