"""Fills a new Label Studio through its own API, called within this process."""

import json
import os
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import django
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.test import Client

Json = dict[str, Any]

WEEKS = 30
MOODS = {
    "Pleased": "came back better than new, thank you",
    "Neutral": "was ready on the agreed day",
    "Unhappy": "came back late and still rattles",
}

sys.path.insert(0, str(distribution("label-studio").locate_file("label_studio")))
os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
django.setup()
call_command("migrate")

email, password = sys.argv[1:]
records = json.loads(Path("records.json").read_text())
benches = sorted({record["category"].title() for record in records})


def add_user(address: str, name: str, secret: str | None = None) -> Any:
    first, last = name.split()
    return get_user_model().objects.create_user(
        email=address,
        password=secret,
        username=address.partition("@")[0],
        first_name=first,
        last_name=last,
        allow_newsletters=False,
    )


owner = add_user(email, "Marit Solvang", password)
members = [
    add_user(f"{name.split()[0].lower()}@example.test", name)
    for name in ("Odile Ferrand", "Tamsin Okoro", "Yusuf Demirtan")
]
organization = apps.get_model("organizations", "Organization").create_organization(
    created_by=owner, title="Workshop"
)
for member in members:
    organization.add_user(member)
get_user_model().objects.update(active_organization=organization)

client = Client(headers={"host": "127.0.0.1"})
form = {"email": email, "password": password}
client.get("/user/login/")
client.post(
    "/user/login/", form | {"csrfmiddlewaretoken": client.cookies["csrftoken"].value}
)


def post(path: str, body: object) -> Any:
    response = client.post(path, body, content_type="application/json")
    if response.status_code != 201:
        sys.exit(f"{path}: {response.status_code} {response.content.decode()}")
    return response.json()


def options(control: str, option: str, name: str, values: list[str]) -> str:
    inner = "".join(f'<{option} value="{value}"/>' for value in values)
    return f'<{control} name="{name}" toName="text">{inner}</{control}>'


def result(name: str, kind: str, **value: object) -> Json:
    return {
        "id": name,
        "from_name": name,
        "to_name": "text",
        "type": kind,
        "value": value,
    }


def task(record: Json, text: str, results: list[Json]) -> Json:
    """A task with one annotation, or with none if there are no results."""
    member = members[record["number"] % len(members)]
    annotation = {"result": results, "completed_by": member.id, "lead_time": 12.5}
    return {"data": {"text": text}, "annotations": [annotation] if results else []}


def intake(record: Json) -> str:
    return f"{record['title']}. {record['note']}"


def triage(record: Json, done: bool) -> Json:
    results = [
        result("bench", "choices", choices=[record["category"].title()]),
        result("remark", "textarea", text=[f"The plate reads {record['serial']}."]),
    ]
    return task(record, intake(record), results if done else [])


def place(record: Json) -> Json:
    text, town = intake(record), record["town"]
    start = text.index(town)
    span = {"start": start, "end": start + len(town), "text": town, "labels": ["Town"]}
    results = [result("entity", "labels", **span)]
    return task(record, text, results if record["number"] % 2 else [])


def feedback(record: Json) -> Json:
    mood = list(MOODS)[record["number"] // 2 % len(MOODS)]
    text = f"My {record['title'].lower()} {MOODS[mood]}."
    results = [result("mood", "choices", choices=[mood])]
    return task(record, text, results if record["number"] % 4 else [])


def add_tab(project: int, title: str, filters: list[Json]) -> None:
    data = {
        "title": title,
        "type": "list",
        "target": "tasks",
        "filters": {"conjunction": "and", "items": filters},
    }
    post("/api/dm/views/", {"project": project, "data": data})


def add_project(title: str, description: str, controls: str, tasks: list[Json]) -> int:
    config = f'<View><Text name="text" value="$text"/>{controls}</View>'
    body = {"title": title, "description": description, "label_config": config}
    project: int = post("/api/projects/", body)["id"]
    post(f"/api/projects/{project}/import", tasks)
    add_tab(project, "Default", [])
    return project


triage_controls = options("Choices", "Choice", "bench", benches)
triage_controls += '<TextArea name="remark" toName="text"/>'
for week in range(WEEKS):
    add_project(
        f"Spot check, week {week + 1:02}",
        "A second opinion on three intake notes.",
        triage_controls,
        [triage(record, week < 26) for record in records[week::WEEKS]],
    )
large = [
    add_project(
        "Customer feedback",
        "How does the owner feel about the repair?",
        options("Choices", "Choice", "mood", list(MOODS)),
        [feedback(record) for record in records[:42]],
    ),
    add_project(
        "Place names",
        "Mark the towns and finishes in each note.",
        options("Labels", "Label", "entity", ["Town", "Finish"]),
        [place(record) for record in records[40:]],
    ),
    add_project(
        "Intake triage",
        "Choose the bench for each item, and copy its serial.",
        triage_controls,
        [triage(record, record["number"] % 5 != 0) for record in records],
    ),
]
unlabeled = {
    "filter": "filter:tasks:total_annotations",
    "operator": "equal",
    "type": "Number",
    "value": 0,
}
for project in large:
    add_tab(project, "Unlabeled", [unlabeled])
