"""Fills a new forum through Machina's own models."""

import json
from pathlib import Path

import django
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command
from machina.core.loading import get_class

django.setup()
call_command("migrate")

Forum = apps.get_model("forum", "Forum")
Topic = apps.get_model("forum_conversation", "Topic")
grant = get_class("forum_permission.shortcuts", "assign_perm")
for permission in ("can_see_forum", "can_read_forum"):
    grant(permission, django.contrib.auth.models.AnonymousUser())

names = ("odile", "tamsin", "bertil", "ignace", "marit", "yusuf", "rhoswen")
members = [get_user_model().objects.create(username=name) for name in names]
bench = get_user_model().objects.create(username="bench")
for record in json.loads(Path("records.json").read_text()):
    forum, _ = Forum.objects.get_or_create(
        name=record["category"].title(), type=Forum.FORUM_POST
    )
    poster, title = members[record["number"] % len(members)], record["title"]
    topic = Topic.objects.create(
        forum=forum,
        poster=poster,
        subject=title,
        type=Topic.TOPIC_POST,
        status=Topic.TOPIC_UNLOCKED,
    )
    topic.posts.create(poster=poster, subject=title, content=record["note"])
    topic.posts.create(
        poster=bench, subject=f"Re: {title}", content=f"Serial: {record['serial']}"
    )
call_command("rebuild_index", interactive=False)
