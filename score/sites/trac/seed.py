"""Fills a new Trac environment through Trac's own models. Arguments: the components."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from trac.env import Environment
from trac.ticket.model import Component, Ticket

env = Environment("workshop")
for component in list(Component.select(env)):
    component.delete()
for name in sys.argv[1:]:
    component = Component(env)
    component.name = name
    component.insert()

for record in json.loads(Path("records.json").read_text()):
    opened = datetime.now(UTC) - timedelta(hours=100 - record["number"])
    ticket = Ticket(env)
    ticket.populate(
        {
            "summary": record["title"],
            "description": record["note"],
            "component": record["category"],
            "milestone": f"milestone{record['number'] % 4 + 1}",
            "reporter": "desk",
            "status": "new",
        }
    )
    ticket.insert(opened)
    if record["number"] % 9 == 0:
        ticket.populate({"status": "closed", "resolution": "fixed"})
    ticket.save_changes(
        "bench", f"Serial: {record['serial']}", opened + timedelta(minutes=5)
    )
