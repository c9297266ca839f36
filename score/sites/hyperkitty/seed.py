"""Fills a new archive by handing messages to HyperKitty, as Mailman would."""

import json
import sys
from datetime import UTC, datetime, timedelta
from email.headerregistry import Address
from email.message import EmailMessage
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.utils.module_loading import import_string

DOMAIN = "lists.example.test"
FIRST_DAY = datetime(2024, 3, 1, 8, tzinfo=UTC)
MEMBERS = [
    "Odile Ferrand",
    "Tamsin Okoro",
    "Bertil Åkesund",
    "Ignace Morlaix",
    "Marit Solvang",
    "Yusuf Demirtan",
    "Rhoswen Pryce",
]
REMARKS = [
    "I can take a look on Thursday.",
    "Does the owner want the old parts back?",
    "Yes, please keep them in the blue tray.",
    "We are out of the fine abrasive, so I have ordered more.",
    "The order came this morning.",
    "The first coat is on and needs a day to dry.",
    "The second coat is on.",
]

django.setup()
settings.HYPERKITTY_BATCH_MODE = True  # leaves out the questions to Mailman's core
call_command("migrate")
add_to_list = import_string("hyperkitty.lib.incoming.add_to_list")
put_in_order = import_string("hyperkitty.lib.analysis.compute_thread_order_and_depth")
apps.get_model("sites", "Site").objects.update(
    domain=sys.argv[1], name="Workshop lists"
)

for record in json.loads(Path("records.json").read_text()):
    number, category = record["number"], record["category"]
    address = f"{category}@{DOMAIN}"
    apps.get_model("hyperkitty", "MailingList").objects.get_or_create(
        name=address,
        display_name=category.title(),
        description=f"Jobs and questions for the {category} bench",
        subject_prefix=f"[{category.title()}] ",
        created_at=FIRST_DAY,
    )
    texts = [
        f"{record['note']} Who has time for it?",
        *(REMARKS if number % 10 == 0 else REMARKS[: number % 3]),
        f"Done. It is booked out under serial {record['serial']}.",
    ]
    for place, text in enumerate(texts):
        name = MEMBERS[(number + place % 3) % len(MEMBERS)]
        subject = f"[{category.title()}] {record['title']}"
        message = EmailMessage()
        message["From"] = Address(name, name.split()[0].lower(), "example.test")
        message["To"] = address
        message["Subject"] = f"Re: {subject}" if place else subject
        message["Date"] = FIRST_DAY + timedelta(days=number, hours=place)
        message["Message-ID"] = f"<{number}.{place}@example.test>"
        if place:
            message["In-Reply-To"] = f"<{number}.{place - 1}@example.test>"
        message.set_content(text)
        add_to_list(address, message)

for thread in apps.get_model("hyperkitty", "Thread").objects.all():
    put_in_order(thread)
call_command("rebuild_index", interactive=False)
call_command("collectstatic", interactive=False)
call_command("compress")
