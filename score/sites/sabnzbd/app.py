"""SABnzbd behind its login, with no news server: a paused queue, and a history."""

import json
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing
from random import Random
from typing import Any
from urllib.parse import urlencode

import dumps
from common import APT, CATEGORIES, NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18142

SCRIPTS = ("libjs-bootstrap", "libjs-jquery", "libjs-jquery-ui", "libjs-moment")
API_KEY = "5f0c7be2a94d41c38e6b1d07c2f9a365"
QUEUED = 27
FIRST_TIME = 1_704_100_000
FAILURES = (
    "Repair failed, not enough repair blocks ({} short)",
    "Unpacking failed, CRC error in part {}",
)
# The one server is disabled. With none, every page leads to the setup wizard.
CONFIG = """\
__version__ = 19
__encoding__ = utf-8
[misc]
host = 127.0.0.1
username = {username}
password = {password}
api_key = {key}
nzb_key = 0d9e4a7c31b8462f95c0e8a1b7d3f624
auto_browser = 0
check_new_rel = 0
enable_broadcast = 0
enable_https = 0
tray_icon = 0
start_paused = 1
helpful_warnings = 0
notified_new_skin = 2
host_whitelist = localhost,
[logging]
log_level = 1
[servers]
[[news.workshop.test]]
name = news.workshop.test
displayname = Guild news server
host = news.workshop.test
connections = 8
enable = 0
[categories]
[[*]]
name = *
pp = 3
script = None
priority = 0
"""
NZB = """\
<?xml version="1.0" encoding="utf-8"?>
<nzb xmlns="http://www.newzbin.com/DTD/2003/nzb">
<file poster="guild@workshop.test" date="{date}" subject="&quot;{name}.mkv&quot; yEnc">
<groups><group>alt.binaries.workshop</group></groups>
<segments>{segments}</segments>
</file>
</nzb>
"""
NOT_CONTENT = {
    "queue.avg_age": "grows with the clock",
    "queue.timeleft": "an estimate",
}


def install(site: Site) -> None:
    site.pip_install()
    site.apt_unpack(*SCRIPTS, "fonts-glyphicons-halflings")
    unpack_from_contrib(site, f"sabnzbdplus={site.spec['version']}")


def unpack_from_contrib(site: Site, package: str) -> None:
    """It is not in Debian's main. An index of its own leaves the system's sources alone."""
    index = site.prefix / "apt"
    (index / "lists/partial").mkdir(parents=True)
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirror = subprocess.check_output(query, text=True).split()[0]
    (index / "contrib.list").write_text(f"deb {mirror} bookworm contrib\n")
    settings = {
        "Etc::SourceList": index / "contrib.list",
        "Etc::SourceParts": "-",
        "State::Lists": index / "lists",
        "Cache": index,
    }
    options = [f"-oDir::{name}={value}" for name, value in settings.items()]
    site.installer(*APT, *options, "update")
    site.apt_unpack(*options, package)
    shutil.rmtree(index)


def prepare(site: Site) -> Command:
    config = CONFIG.format(key=API_KEY, **site.spec["login"])
    for order, name in enumerate(CATEGORIES, 1):
        config += f"[[{name}]]\nname = {name}\norder = {order}\ndir = {name}\n"
    (site.state / "sabnzbd.ini").write_text(config)
    program = site.prefix / "usr/bin/sabnzbdplus"
    modules = site.prefix / "usr/share/sabnzbdplus"
    site.variables = {"PYTHONPATH": str(modules), **NO_OTHER_HOSTS}
    return [
        *(site.prefix / "bin/python", site.source / "serve.py", program),
        *("--config-file", site.state / "sabnzbd.ini", "--console"),
        *("--server", f"127.0.0.1:{site.port}"),
    ]


def api(client: Client, mode: str, **fields: object) -> Any:
    query = urlencode({"mode": mode, "output": "json", "apikey": API_KEY, **fields})
    return json.loads(client.request("GET", f"/api?{query}"))


def finished(record: Record) -> dict[str, object]:
    draw = Random(record.serial)
    name = f"{record.title} - {record.finish} finish masterclass"
    size = draw.randrange(200, 4000) * 2**20
    failure = draw.choice(FAILURES).format(draw.randrange(11, 400))
    failed = draw.random() < 0.15
    stages = [f"Source:::{record.serial}.nzb", f"Download:::{size // 2**20} MB fetched"]
    return {
        "completed": FIRST_TIME + record.number * 31_000,
        "name": name,
        "nzb_name": f"{record.serial}.nzb",
        "category": record.category,
        "status": "Failed" if failed else "Completed",
        "fail_message": failure if failed else "",
        "nzo_id": f"SABnzbd_nzo_{record.uuid.hex[:8]}",
        "storage": "" if failed else f"/srv/classes/{record.category}/{record.serial}",
        "stage_log": "\r\n".join(stages),
        "bytes": size,
        "downloaded": size,
        "download_time": draw.randrange(60, 900),
        "postproc_time": draw.randrange(5, 90),
        "pp": "D",
        "script": "None",
        **dict.fromkeys(["report", "url", "path", "script_line", "url_info"], ""),
    }


def seed(site: Site) -> None:
    client = Client(site.url)
    for record in site.records()[:QUEUED]:
        segments = "".join(
            f'<segment bytes="750000" number="{n}">{record.serial}.{n}@workshop.test</segment>'
            for n in range(1, Random(record.serial).randrange(20, 90))
        )
        path = site.state / f"{record.title} - bench demonstration.nzb"
        path.write_text(
            NZB.format(date=FIRST_TIME, name=record.slug, segments=segments)
        )
        if not api(client, "addlocalfile", name=path, cat=record.category)["status"]:
            raise OSError(f"{path.name} was not queued")
    api(client, "history")  # makes the database
    with closing(sqlite3.connect(site.state / "admin/history1.db")) as db, db:
        for row in map(finished, site.records()):
            values = ", ".join(f":{column}" for column in row)
            db.execute(f"insert into history ({', '.join(row)}) values ({values})", row)
    api(client, "warnings", name="clear")  # that par2 and unrar are missing


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"username": login["username"], "password": login["password"]}
    if API_KEY not in client.submit(login["url"], "/login/", fields):
        raise OSError("the login was refused")


def dump(site: Site) -> Iterator[str]:
    client = Client(site.url)
    queue = api(client, "queue")["queue"]
    state = {name: queue[name] for name in ("paused", "speedlimit", "finishaction")}
    yield dumps.line("downloader", "state", state, {})
    yield from dumps.rows("queue", ["nzo_id"], queue["slots"], NOT_CONTENT)
    for section, values in api(client, "get_config")["config"].items():
        if isinstance(values, list):
            yield from dumps.rows(section, ["name"], values, {})
        else:
            yield dumps.line("config", section, values, {})
    yield from dumps.sqlite(site.state / "admin/history1.db", {})


def sample_write(site: Site, client: Client) -> None:
    job = api(client, "queue")["queue"]["slots"][0]["nzo_id"]
    api(client, "queue", name="rename", value=job, value2="Evening class")
