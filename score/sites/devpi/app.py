"""devpi with its web interface and no mirror: an index per category, a package per record."""

import io
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path

import dumps
from common import CATEGORIES, Client, Command, Record, Site

PORT = 18119

PASSWORD = "throw-away-test-value"


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    site.run(
        site.prefix / "bin/devpi-init",
        *("--serverdir", "data", "--no-root-pypi", "--root-passwd", PASSWORD),
    )
    return [
        site.prefix / "bin/devpi-server",
        *("--serverdir", "data", "--offline-mode"),
        *("--host", "127.0.0.1", "--port", str(site.port)),
    ]


def pack(folder: Path, record: Record) -> None:
    """Write a source distribution that holds only its metadata."""
    version = f"1.{record.number}"
    metadata = (
        f"Metadata-Version: 2.1\nName: {record.slug}\nVersion: {version}\n"
        f"Summary: {record.note}\nKeywords: {record.finish}\n\nSerial: {record.serial}\n"
    ).encode()
    member = tarfile.TarInfo(f"{record.slug}-{version}/PKG-INFO")
    member.size = len(metadata)
    folder.mkdir(exist_ok=True)
    with tarfile.open(folder / f"{record.slug}-{version}.tar.gz", "w:gz") as archive:
        archive.addfile(member, io.BytesIO(metadata))


def seed(site: Site) -> None:
    devpi = site.prefix / "bin/devpi"
    for record in site.records():
        pack(site.state / record.category, record)
    site.run(devpi, "use", site.url)
    site.run(devpi, "login", "root", "--password", PASSWORD)
    site.run(devpi, "user", "--create", "workshop", f"password={PASSWORD}")
    for category in CATEGORIES:
        index = f"workshop/{category}"
        site.run(devpi, "index", "--create", index, "bases=", "acl_upload=root")
        site.run(devpi, "upload", "--index", index, "--from-dir", category)
    # The search index is filled in the background, and a search during a write can empty it.
    # Each write is logged, so a log that has stopped growing means that it is safe to ask.
    logged, deadline = 0, time.monotonic() + 120
    while logged != (logged := site.log.stat().st_size):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the log does not stop growing; see {site.log}")
        time.sleep(2)
    client, deadline = Client(site.url), time.monotonic() + 120
    for record in site.records():
        while record.slug not in client.request(
            "GET", f"/+search?query={record.serial}"
        ):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{record.slug} is not searchable; see {site.log}")
            time.sleep(0.5)


def dump(site: Site) -> Iterator[str]:
    """Every change is an entry of the change log, and the rest is derived from that."""
    yield from dumps.sqlite(site.state / "data/.sqlite", {})
    yield from dumps.files(site.state / "data/+files", {})


def sample_write(site: Site, client: Client) -> None:
    """A visitor may not write, so this is the administrator's command."""
    devpi = site.prefix / "bin/devpi"
    site.run(devpi, "user", "--create", "odile", f"password={PASSWORD}")
