"""Fills a new wiki through MoinMoin's storage, and then builds its index in one pass."""

# It is installed only in its own environment.
# mypy: disable-error-code="import-not-found"
import json
import sys
from io import BytesIO
from pathlib import Path
from random import Random
from uuid import NAMESPACE_OID, uuid5

from moin.app import before_wiki, create_app
from moin.storage.middleware.indexing import convert_to_indexable
from moin.user import User, create_user

EDITORS = ("Odile", "Tamsin", "Yusuf")
FIRST_TIME = 1_700_000_000
HOUR = 3600
# Each later edit of a record's page adds one of these, and has it as its comment.
STEPS = (
    "Agreed the estimate with the owner",
    "Ordered the missing parts",
    "Finished the bench work",
    "Packed for collection",
)

app = create_app()
records = json.loads(Path("records.json").read_text())
draw = Random("moin")


def fixed_id(*parts: object) -> str:
    return uuid5(NAMESPACE_OID, repr(parts)).hex


def add_editor(name: str) -> str:
    if fault := create_user(name, sys.argv[1], f"{name.lower()}@workshop.test"):
        sys.exit(str(fault))
    return str(User(name=name).itemid)


def add_page(
    name: str, tags: list[str], start: int, edits: list[tuple[str, str]]
) -> None:
    """Each edit is a comment and the text that it adds. `start` is in hours."""
    text = ""
    for number, (comment, added) in enumerate(edits, 1):
        text += added
        meta = {
            "name": [name],
            "name_old": [],
            "namespace": "",
            "itemid": fixed_id(name),
            "itemtype": "default",
            "revid": fixed_id(name, number),
            "rev_number": number,
            "contenttype": "text/x.moin.wiki;charset=utf-8",
            "action": "SAVE",
            "address": "127.0.0.1",
            "userid": draw.choice(editors),
            "mtime": FIRST_TIME + (start + 25 * number) * HOUR,
            "comment": comment,
            "summary": "",
            "tags": tags,
        }
        if number > 1:
            meta["parentid"] = fixed_id(name, number - 1)
        data = text.replace("\n", "\r\n").encode()
        convert_to_indexable(meta, BytesIO(data), name, is_new=True)  # notes its links
        app.router.store(meta, BytesIO(data))


def links(names: list[str]) -> str:
    return "".join(f" * [[{name}]]\n" for name in sorted(names))


with app.test_request_context():
    before_wiki()
    editors = [add_editor(name) for name in EDITORS]
    benches = sorted({record["category"].title() for record in records})
    home = f"= Workshop wiki =\nEach item left for repair has a page.\n{links(benches)}"
    add_page("Home", [], 0, [("Started the wiki", home)])
    for hour, bench in enumerate(benches, 1):
        titles = [r["title"] for r in records if r["category"] == bench.lower()]
        listing = f"= {bench} =\nItems at this bench:\n{links(titles)}"
        add_page(bench, ["bench"], hour, [("Listed the items", listing)])
    for record in records:
        intake = (
            f"= {record['title']} =\n{record['note']}\n\n"
            f"||'''Serial'''||{record['serial']}||\n"
            f"||'''Bench'''||[[{record['category'].title()}]]||\n\n"
            "== Work log ==\n * Booked in\n"
        )
        steps = [(s, f" * {s}\n") for s in STEPS[: draw.choice([0, 0, 1, 1, 2, 4])]]
        add_page(
            record["title"],
            [record["category"]],
            16 * record["number"],
            [("Booked in", intake), *steps],
        )
    app.storage.close()
    app.storage.destroy()
    app.storage.create()
    app.storage.rebuild()
