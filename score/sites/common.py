"""What the apps' scripts share: folders, an HTTP client and the seed records."""

import hashlib
import html
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from forms import Forms

Command = list[str | Path]

APT = ("apt-get", "-qq", "-o", "DPkg::Lock::Timeout=600")
# No client knows this scheme, so a request for another host fails before it opens a socket.
NO_OTHER_HOSTS = {"http_proxy": "off://off", "https_proxy": "off://off"}


class Site:
    """One app's folders, port and tasks."""

    def __init__(self, source: Path, home: Path, port: int) -> None:
        self.source = source
        self.home = home
        self.port = port
        self.prefix = home / "install"
        self.state = home / "state"
        self.log = home / "server.log"
        self.pid_file = home / "server.pid"
        self.spec = json.loads((source / "tasks.json").read_text(encoding="utf-8"))
        self.variables: dict[str, str] = {}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def environment(self) -> dict[str, str]:
        """The app's whole environment: none of the caller's settings or proxies reach it."""
        return {
            "PATH": f"{self.prefix / 'bin'}:{os.environ['PATH']}",
            "HOME": str(self.state),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            **self.variables,
        }

    def installer(self, *command: str | Path) -> None:
        """Run a package client, with the caller's environment."""
        subprocess.run(command, cwd=self.home, stdout=sys.stderr, check=True)

    def pip_install(self) -> None:
        self.installer(sys.executable, "-m", "venv", self.prefix)
        self.installer(
            self.prefix / "bin/pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--no-compile",
            "--requirement",
            self.source / "requirements.txt",
        )

    def conda_install(self, *packages: str) -> None:
        self.installer(
            "micromamba",
            "create",
            "--quiet",
            "--yes",
            "--prefix",
            self.prefix,
            "--override-channels",
            "--channel",
            "conda-forge",
            *packages,
        )

    def apt_install(self, *packages: str) -> None:
        """Install libraries and interpreters for the whole system."""
        self.installer(*APT, "update")
        self.installer(
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            *APT,
            "install",
            "--yes",
            "--no-install-recommends",
            *packages,
        )

    def apt_unpack(self, *packages: str) -> None:
        """Unpack packages into the install folder; installing would set up system services."""
        self.installer(*APT, "download", *packages)
        for package in self.home.glob("*.deb"):
            self.installer("dpkg-deb", "--extract", package, self.prefix)
            package.unlink()

    def run(self, *command: str | Path) -> None:
        """Run one of the app's own commands, showing its output only if it fails."""
        done = subprocess.run(
            command,
            cwd=self.state,
            env=self.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        if done.returncode:
            sys.stderr.buffer.write(done.stdout)
        done.check_returncode()

    def output(self, *command: str | Path) -> bytes:
        return subprocess.check_output(command, cwd=self.state, env=self.environment())

    def fill_once(self, fill: Callable[["Site"], None]) -> None:
        """Fill the state folder, from a copy if this recipe has filled it before."""
        recipe = [*sorted(self.source.rglob("*.py")), Path(__file__)]
        made_from = [self.state, self.port, self.spec["login"]]
        made_from += [path.read_bytes() for path in recipe]
        key = hashlib.sha256(repr(made_from).encode()).hexdigest()[:16]
        copy = self.prefix / "filled" / key
        if copy.exists():
            shutil.copytree(copy, self.state, dirs_exist_ok=True)
            return
        fill(self)
        shutil.rmtree(copy.parent, ignore_errors=True)
        shutil.copytree(self.state, copy.with_suffix(".part"))
        copy.with_suffix(".part").rename(copy)

    def records(self) -> list["Record"]:
        return records(self.source.name)

    def write_records(self) -> None:
        """Leave the records in the state folder, for a seed script run by the app."""
        (self.state / "records.json").write_text(
            json.dumps([asdict(r) for r in self.records()])
        )

    def fix_ids(self, database: str, columns: list[str], ids: dict[str, str]) -> None:
        """Replace ids drawn at random in each `table.column`, so that tasks can name them."""
        with closing(sqlite3.connect(self.state / database, timeout=30)) as db, db:
            for table, column in (name.split(".") for name in columns):
                db.executemany(
                    f"update {table} set {column} = ? where {column} = ?",
                    [(fixed, drawn) for drawn, fixed in ids.items()],
                )


class Client:
    """An HTTP client for one site that keeps cookies and ignores proxy settings."""

    def __init__(self, base: str) -> None:
        self.base = base
        self.headers: dict[str, str] = {}
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )

    def request(self, method: str, path: str, body: Any = None) -> str:
        """Send `body`, if any, as JSON."""
        if body is None:
            return self._send(method, path, None, {})
        return self._send(
            method, path, json.dumps(body), {"Content-Type": "application/json"}
        )

    def submit(self, page: str, path: str, fields: dict[str, str]) -> str:
        """Post `fields` along with the other values of the best-matching form on `page`.

        Of forms that match equally, one that holds a value, such as a token, comes first.
        """
        forms = Forms(self.request("GET", page)).forms
        forms.sort(key=lambda form: not any(map(any, form.values.values())))
        form = max(forms, key=lambda form: len(form.names & fields.keys()))
        body = urllib.parse.urlencode({**form.values, **fields}, doseq=True)
        return self._send("POST", path, body, {})

    def _send(
        self, method: str, path: str, body: str | None, headers: dict[str, str]
    ) -> str:
        request = urllib.request.Request(
            self.base + path,
            body.encode() if body else None,
            self.headers | headers,
            method=method,
        )
        with self.opener.open(request, timeout=60) as response:
            content: bytes = response.read()
        return content.decode()


def readable(body: str) -> str:
    """A whole response with its JSON or HTML escapes undone."""
    try:
        return json.dumps(json.loads(body), ensure_ascii=False)
    except ValueError:
        return html.unescape(body)


def visible(body: str) -> str:
    """Like `readable`, but of HTML only the text and the values of text inputs."""
    if body.lstrip().startswith("<"):
        body = re.sub(r'<input type="text"[^>]* value="([^"]*)"[^>]*>', r"\1", body)
        body = re.sub(r"(?s)<(script|style)\b.*?</\1>|<[^>]*>", "", body)
    return readable(body)


MATERIALS = [
    "amber",
    "basalt",
    "cedar",
    "copper",
    "ebony",
    "flint",
    "ivory",
    "linen",
    "pewter",
    "walnut",
]
OBJECTS = [
    "abacus",
    "barometer",
    "carillon",
    "easel",
    "kiln",
    "lantern",
    "loom",
    "sextant",
    "sundial",
]
CATEGORIES = ["cleaning", "engraving", "glazing", "joinery", "soldering"]
TOWNS = [
    "Brävenholt",
    "Çamlıdüz",
    "Eskermouth",
    "Łękowiny",
    "Orrowick",
    "Vallèdune",
    "霧ヶ浜",
]
SYLLABLES = [
    "bran",
    "cul",
    "dor",
    "fen",
    "gim",
    "hax",
    "jor",
    "kel",
    "lum",
    "mor",
    "nix",
    "pel",
    "quo",
]
ENDINGS = ["ancy", "erel", "isk", "olith", "umber", "wick", "yne"]


@dataclass(frozen=True)
class Record:
    """An item left at an invented repair workshop."""

    number: int
    title: str  # unique; shown in listings
    slug: str
    category: str
    town: str
    finish: str  # a nonsense word that three records share: the thing to search for
    note: str  # a sentence holding the finish and the town
    serial: str  # unique; kept to detail views where the app allows

    @property
    def uuid(self) -> UUID:
        return uuid5(NAMESPACE_OID, self.serial)


def records(salt: str) -> list[Record]:
    """Ninety records, always the same for a salt and differently arranged for each."""

    def digest(*parts: object) -> int:
        return int(hashlib.sha256(repr((salt, *parts)).encode()).hexdigest(), 16)

    pairs = sorted(((m, o) for m in MATERIALS for o in OBJECTS), key=digest)
    finishes = sorted((s + e for s in SYLLABLES for e in ENDINGS), key=digest)
    result = []
    for number, (material, thing) in enumerate(pairs, 1):
        finish = finishes[number % 30]
        town = TOWNS[digest("town", number) % len(TOWNS)]
        result.append(
            Record(
                number=number,
                title=f"{material.title()} {thing}",
                slug=f"{material}-{thing}",
                category=CATEGORIES[digest("category", number) % len(CATEGORIES)],
                town=town,
                finish=finish,
                note=f"Arrived from {town} with a worn {finish} finish.",
                serial=f"SN{digest('serial', number) % 10**7:07}",
            )
        )
    return result
