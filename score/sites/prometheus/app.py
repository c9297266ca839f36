"""Prometheus with a job per category, a target per record, and an alert rule per job.

Debian's build has the classic pages. That of conda-forge has none.
"""

import json
import sys
import time
from contextlib import suppress
from typing import Any

from common import APT, CATEGORIES, Client, Command, Site

PORT = 18127

PAGE_LIBRARIES = [
    *("fonts-glyphicons-halflings", "libjs-bootstrap4", "libjs-d3", "libjs-jquery"),
    *(
        "libjs-eonasdan-bootstrap-datetimepicker",
        "libjs-jquery-hotkeys",
        "libjs-moment",
    ),
    *("libjs-moment-timezone", "libjs-mustache", "libjs-popper.js", "libjs-rickshaw"),
]
# One shell holds Prometheus and its targets, so that they stop together.
SERVERS = """\
"$1" "$2" "$3" &
"$5/bin/prometheus" --config.file=prometheus.yml --web.listen-address="127.0.0.1:$4" \
    --web.external-url="http://127.0.0.1:$4" --storage.tsdb.path=data \
    --web.local-assets="$5/share/prometheus/web" &
trap wait TERM
wait $!
"""
# For each job, the wear that raises its alert, and who is told.
ALERTS = {
    "cleaning": (811, "Odile Ferrand"),
    "engraving": (764, "Tamsin Roake"),
    "glazing": (792, "Yusuf Demirci"),
    "joinery": (735, "Marit Sool"),
    "soldering": (828, "Noor Halabi"),
}


def install(site: Site) -> None:
    site.installer(*APT, "update")
    site.apt_unpack(f"prometheus={site.spec['version']}", *PAGE_LIBRARIES)
    for link in [path for path in site.prefix.rglob("*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(site.prefix / target.relative_to("/"))


def job(site: Site, name: str) -> dict[str, Any]:
    targets = [
        {
            "targets": [f"127.0.0.1:{site.port + 100}"],
            "labels": {
                "__metrics_path__": f"/{record.slug}",
                "instance": record.slug,
                "town": record.town,
            },
        }
        for record in site.records()
        if record.category == name
    ]
    return {"job_name": name, "static_configs": targets}


def rules(name: str) -> dict[str, Any]:
    limit, contact = ALERTS[name]
    rule = {
        "alert": f"{name.title()}Worn",
        "expr": f'machine_wear_microns{{job="{name}"}} > {limit}',
        "annotations": {"contact": contact},
    }
    return {"name": name, "rules": [rule]}


def prepare(site: Site) -> Command:
    config = {
        "global": {"scrape_interval": "10s", "evaluation_interval": "5s"},
        "rule_files": ["rules.yml"],
        "scrape_configs": [job(site, name) for name in CATEGORIES],
    }
    groups = {"groups": [rules(name) for name in CATEGORIES]}
    for file, content in (("prometheus.yml", config), ("rules.yml", groups)):
        text = json.dumps(content, ensure_ascii=False)
        (site.state / file).write_text(text, encoding="utf-8")
    site.write_records()
    targets: Command = [sys.executable, site.source / "machines.py"]
    ports = (str(site.port + 100), str(site.port))
    return ["sh", "-c", SERVERS, "sh", *targets, *ports, site.prefix / "usr"]


def seed(site: Site) -> None:
    """Wait until each target has been scraped, and the rules have seen them all."""
    client, deadline = Client(site.url), time.monotonic() + 90
    while time.monotonic() < deadline:
        time.sleep(1)
        with suppress(OSError):
            up = json.loads(client.request("GET", "/api/v1/query?query=up"))
            if len(up["data"]["result"]) == len(site.records()):
                return time.sleep(6)
    raise TimeoutError(f"the targets were not scraped; see {site.log}")
