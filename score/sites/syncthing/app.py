"""Syncthing with eight folders, shared among seven remote devices that are all offline."""

import base64
import copy
import hashlib
import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import dumps
from common import Client, Command, Site

PORT = 18137

API_KEY = "invented-key-of-the-recipe"
DEVICES = [
    "Front desk",
    "Odile's laptop",
    "Cellar NAS",
    "Tamsin's phone",
    "Van tablet",
    "Eskermouth branch",
    "Kiln room",
]
PHOTOS = "p4xwe-9rjna"
# For each id, the label, the type and the indexes of the devices that share it.
FOLDERS = {
    "k7qtz-m2vhd": ("Job sheets", "sendreceive", [0, 1, 2, 5]),
    PHOTOS: ("Intake photos", "receiveonly", [0, 3, 4]),
    "c3ufy-t6bsk": ("Receipts", "sendreceive", [0, 1, 2]),
    "h9dma-w5zle": ("Estimates", "sendreceive", [1, 5]),
    "r2gvo-x8nqc": ("Price lists", "sendonly", [0, 4, 5]),
    "y6ejs-4fkpu": ("Firing logs", "receiveonly", [2, 6]),
    "b5nlr-q7ywt": ("Supplier catalogues", "sendreceive", [1, 2]),
    "z8ahc-3odgx": ("Old ledgers", "sendonly", [2]),
}
VERSIONED = ("Job sheets", "Estimates")
PAUSED = ("Old ledgers", "Van tablet")
OPTIONS = {
    "globalAnnounceEnabled": "false",
    "localAnnounceEnabled": "false",
    "relaysEnabled": "false",
    "natEnabled": "false",
    "stunKeepaliveStartS": "0",
    "autoUpgradeIntervalH": "0",
    "urAccepted": "-1",
    "urSeen": "3",
    "crashReportingEnabled": "false",
    "startBrowser": "false",
}
FIRST_DAY = datetime(2025, 3, 3, 9, 30, tzinfo=UTC)

plain_request = Client.request


def request(self: Client, method: str, path: str, body: Any = None) -> str:
    """Send the entry page's CSRF cookie back as a header, as the page's script does."""
    if path.startswith("/rest/") and not self.headers:
        with Client(self.base).opener.open(self.base, timeout=60) as page:
            name, _, token = page.headers["Set-Cookie"].split(";")[0].partition("=")
        self.headers[f"X-{name}"] = token
    return plain_request(self, method, path, body)


# Even reads need the token, and `site verify` lets a recipe set headers only at a login.
Client.request = request  # type: ignore[method-assign]


def install(site: Site) -> None:
    site.conda_install(f"syncthing={site.spec['version']}")


def device_id(name: str) -> str:
    """An id without check digits, which Syncthing adds."""
    return base64.b32encode(hashlib.sha256(name.encode()).digest()).decode().rstrip("=")


def child(parent: ElementTree.Element, path: str) -> ElementTree.Element:
    found = parent.find(path)
    if found is None:
        raise LookupError(f"the generated configuration has no {path}")
    return found


def configure(site: Site, file: Path) -> None:
    tree = ElementTree.parse(file)
    root = tree.getroot()
    child(root, "device").set("name", "Workshop server")
    child(root, "gui/address").text = f"127.0.0.1:{site.port}"
    child(root, "gui/apikey").text = API_KEY
    options = child(root, "options")
    options.remove(child(options, "unackedNotificationID"))
    child(options, "listenAddress").text = f"tcp://127.0.0.1:{site.port + 100}"
    for name, value in OPTIONS.items():
        child(options, name).text = value
    for number, name in enumerate(DEVICES, 21):
        device = copy.deepcopy(child(root, "defaults/device"))
        device.attrib.update(id=device_id(name), name=name)
        child(device, "address").text = f"tcp://127.0.0.{number}:{site.port + 200}"
        child(device, "paused").text = str(name in PAUSED).lower()
        root.append(device)
    for key, (label, kind, sharers) in FOLDERS.items():
        folder = copy.deepcopy(child(root, "defaults/folder"))
        folder.attrib.update(id=key, label=label, type=kind, path=f"~/folders/{label}")
        folder.set("fsWatcherEnabled", "false")
        child(folder, "paused").text = str(label in PAUSED).lower()
        for index in sharers:
            ElementTree.SubElement(folder, "device", id=device_id(DEVICES[index]))
        if label in VERSIONED:
            versioning = child(folder, "versioning")
            versioning.set("type", "simple")
            ElementTree.SubElement(versioning, "param", key="keep", val="5")
        root.append(folder)
    tree.write(file, encoding="utf-8")


def documents(site: Site) -> Iterator[tuple[str, str, datetime]]:
    """The name, text and time of each file."""
    for record in site.records():
        day = FIRST_DAY + timedelta(days=record.number)
        sheet = f"{record.slug}-{record.finish}"
        text = f"{record.title}\n{record.note}\nSerial: {record.serial}\n"
        yield f"Job sheets/{sheet}.txt", text, day + timedelta(days=2)
        yield (
            f"Job sheets/.stversions/{sheet}~{day:%Y%m%d-%H%M%S}.txt",
            record.note,
            day,
        )
        if record.number % 4 == 0:
            estimate = f"{record.slug}~{day:%Y%m%d-%H%M%S}.txt"
            yield f"Estimates/{record.category}/{record.slug}.txt", text, day
            yield (
                f"Estimates/.stversions/{record.category}/{estimate}",
                record.note,
                day,
            )
        if record.number <= 14:
            yield (
                f"Firing logs/{day:%Y-%m-%d}.csv",
                f"peak,{900 + record.number}\n",
                day,
            )
    for number in range(1, 874):
        day = FIRST_DAY + timedelta(hours=3 * number)
        yield (
            f"Receipts/{day:%Y-%m}/R{number:05}.txt",
            f"Paid {number * 37 % 400}\n",
            day,
        )
    for year in range(2019, 2025):
        for label in ("Price lists", "Supplier catalogues", "Old ledgers"):
            yield f"{label}/{year}.txt", f"{label} of {year}\n", FIRST_DAY
    yield "Job sheets/.stignore", "*.tmp\n(?d).DS_Store\n/drafts\n", FIRST_DAY


def write(site: Site, name: str, text: str, changed: datetime) -> None:
    file = site.state / "folders" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    os.utime(file, (changed.timestamp(), changed.timestamp()))


def fill(site: Site) -> None:
    program = site.prefix / "bin/syncthing"
    site.run(program, "generate", "--home=settings", "--no-port-probing")
    configure(site, site.state / "settings/config.xml")
    for document in documents(site):
        write(site, *document)


def prepare(site: Site) -> Command:
    site.fill_once(fill)
    return [
        *(site.prefix / "bin/syncthing", "serve", "--home", site.state / "settings"),
        *("--no-browser", "--no-restart", "--no-upgrade", "--no-port-probing"),
    ]


def api(site: Site, method: str, path: str) -> str:
    """Use the key, since new CSRF tokens would push those of other clients out."""
    client = Client(site.url)
    client.headers["X-API-Key"] = API_KEY
    return client.request(method, f"/rest/{path}")


def seed(site: Site) -> None:
    """Scan every folder. Photos come one at a time, as they are listed in the order found."""
    for key, (label, _, _) in FOLDERS.items():
        if label not in PAUSED:
            api(site, "POST", f"db/scan?folder={key}")
    for record in site.records()[:47]:
        name, day = f"{record.slug}.jpg", FIRST_DAY + timedelta(days=record.number)
        write(site, f"Intake photos/{name}", record.note * (20 + record.number), day)
        api(site, "POST", f"db/scan?folder={PHOTOS}&sub={name}")


def look_up(versions: str, _folder: str, word: str) -> list[str]:
    """The files that the dialog of versions keeps when it is filtered by name."""
    return [name for name in json.loads(versions) if word.lower() in name.lower()]


def dump(site: Site) -> Iterator[str]:
    """The configuration, and the folders' files with their old versions."""
    config = json.loads(api(site, "GET", "config"))
    yield from dumps.rows("folder", ["id"], config.pop("folders"), {})
    yield from dumps.rows("device", ["deviceID"], config.pop("devices"), {})
    yield dumps.line("settings", "all", config, {})
    yield from dumps.files(site.state / "folders", {})


def sample_write(site: Site, client: Client) -> None:
    client.request("PATCH", "/rest/config/folders/h9dma-w5zle", {"label": "Quotes"})
