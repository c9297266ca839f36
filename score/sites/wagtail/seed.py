"""Fills a new magazine through Wagtail's own models."""

import json
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection, transaction

NAMES = ("Odile Ferrand", "Tamsin Roake", "Bertil Ågren", "Yusuf Demirci", "Marit Sool")
SECTIONS = {"Events": 18, "Guides": 12, "News": 36, "Recipes": 24}

model = apps.get_model


def add_editors() -> list[Any]:
    users = model("auth.User").objects
    users.create_superuser(sys.argv[1], "desk@example.test", sys.argv[2])
    editors = []
    for first, last in map(str.split, NAMES):
        name = first.lower()
        editor = users.create_user(
            name, f"{name}@example.test", first_name=first, last_name=last
        )
        editor.groups.add(model("auth.Group").objects.get(name="Editors"))
        editors.append(editor)
    return editors


def add_sections() -> list[Any]:
    """Each section, once for every article that it will hold."""
    section = model("magazine.Section")
    root = model("wagtailcore.Page").objects.get(depth=1)
    home = root.add_child(instance=section(title="Magazine"))
    model("wagtailcore.Site").objects.update(
        root_page=home,
        hostname="127.0.0.1",
        port=settings.WAGTAILADMIN_BASE_URL.rpartition(":")[2],
    )
    model("wagtailcore.Page").objects.get(slug="home").delete()
    places = []
    for title, size in SECTIONS.items():
        places += [home.add_child(instance=section(title=title))] * size
    return places


def add_articles(records: list[dict[str, Any]]) -> None:
    editors = add_editors()
    authors = [model("magazine.Author").objects.create(name=name) for name in NAMES]
    for record, section in zip(records, add_sections(), strict=True):
        number = record["number"]
        editor = editors[number % len(NAMES)]
        article = model("magazine.Article")(
            title=record["title"],
            live=False,
            owner=editor,
            date=date(2024, 1, 1) + timedelta(days=3 * number),
            author=authors[number % len(NAMES)],
            intro=record["note"],
            # The editor gives each paragraph a key; with one already there, it changes nothing.
            body=f'<p data-block-key="k{number:04}">Serial: {record["serial"]}</p>',
        )
        section.add_child(instance=article)
        revision = article.save_revision(user=editor, log_action=True)
        if number % 7:
            revision.publish(user=editor, skip_permission_checks=True)
        if number % 7 and number <= 30:
            model("wagtailredirects.Redirect").objects.create(
                old_path=f"/old/{2010 + number % 9}/story-{number}",
                redirect_page=article,
            )
        if number % 3 == 0:
            model("wagtaildocs.Document").objects.create(
                title=f"Estimate {number}, {record['town']}",
                file=ContentFile(record["note"].encode(), f"estimate-{number}.txt"),
            )


def store_defaults() -> None:
    """Wagtail would add these rows on first view, which would pass for a change."""
    admin = model("auth.User").objects.get(is_superuser=True)
    model("wagtailusers.UserProfile").get_for_user(admin)
    for page in model("wagtailcore.Page").objects.all():
        model("wagtailcore.PageSubscription").objects.create(
            page=page, user=admin, comment_notifications=False
        )


django.setup()
connection.cursor().execute("pragma synchronous = off")
call_command("makemigrations", "magazine")
call_command("migrate")
with transaction.atomic():
    add_articles(json.loads(Path("records.json").read_text()))
    store_defaults()
call_command("update_index")
