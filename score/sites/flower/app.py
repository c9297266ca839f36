"""Flower, read-only, over Redis and two idle Celery workers: a past task per record."""

import json
import shutil
import time
from random import Random
from typing import Any

from common import NO_OTHER_HOSTS, Client, Command, Record, Site

PORT = 18143

REDIS = "redis-server=8.8.0"
FIRST_TIME = 1_717_400_000
# Each task's worker and queue.
ROUTES = {
    "billing.send_invoice": ("celery@front-desk", "invoices"),
    "customers.send_reminder": ("celery@front-desk", "reminders"),
    "catalogue.render_photos": ("celery@darkroom", "photographs"),
    "catalogue.print_label": ("celery@darkroom", "labels"),
}
ERRORS = ("TimeoutError('no answer from till {}')", "KeyError('shelf {}')")


def install(site: Site) -> None:
    site.conda_install(REDIS)
    site.pip_install()


def events(record: Record) -> list[dict[str, Any]]:
    draw = Random(record.serial)
    name = draw.choice(list(ROUTES))
    worker, queue = ROUTES[name]
    runtime = draw.randrange(200, 9000) / 1000
    error = draw.choice(ERRORS).format(draw.randrange(1000, 10000))
    received = {
        "name": name,
        "args": repr((record.title,)),
        "kwargs": repr({"finish": record.finish, "category": record.category}),
        "routing_key": queue,
        "retries": 0,
    }
    end: dict[str, Any]
    if draw.random() < 0.2:
        trace = f'Traceback (most recent call last):\n  File "jobs.py"\n{error}'
        end = {"type": "task-failed", "exception": error, "traceback": trace}
    else:
        result = repr({"receipt": record.serial})
        end = {"type": "task-succeeded", "result": result, "runtime": runtime}
    steps: list[dict[str, Any]] = [
        {"type": "task-received", **received},
        {"type": "task-started"},
        end,
    ]
    start = FIRST_TIME + 600 * record.number
    return [
        step
        | {"uuid": str(record.uuid), "hostname": worker, "clock": start + place}
        | {"timestamp": start + delay, "local_received": start + delay}
        for place, (step, delay) in enumerate(zip(steps, (0, 1, 1 + runtime)))
    ]


def fill(site: Site) -> None:
    past = [event for record in site.records() for event in events(record)]
    (site.state / "events.json").write_text(json.dumps(past))
    shutil.copy(site.source / "workshop.py", site.state)
    site.run(site.prefix / "bin/python", site.source / "seed.py")


def prepare(site: Site) -> Command:
    broker = site.port + 100
    site.variables = {"BROKER": f"redis://127.0.0.1:{broker}/0", **NO_OTHER_HOSTS}
    site.fill_once(fill)
    return ["sh", site.source / "serve.sh", str(site.port), str(broker)]


def seed(site: Site) -> None:
    """Waits for the workers, and has Flower inspect them, as they may come up after it."""
    client = Client(site.url)
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        workers = json.loads(client.request("GET", "/workers?json=1"))["data"]
        if all(worker["status"] for worker in workers):
            for worker in workers:
                client.request("GET", f"/worker/{worker['hostname']}")
            return
        time.sleep(0.3)
    raise TimeoutError(f"the workers did not come up; see {site.log}")
