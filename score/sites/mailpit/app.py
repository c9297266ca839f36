"""Mailpit: a tagged message per record."""

import json
from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18108

# Long enough to keep the serial out of the inbox's previews.
SMALL_PRINT = (
    "Please send an estimate before you begin, and keep any part that you replace. "
    "I can collect it on a weekday afternoon, or you may send it back by carrier, "
    "well packed and insured, to the address that I left at the desk."
)


def install(site: Site) -> None:
    site.conda_install(f"mailpit={site.spec['version']}")


def prepare(site: Site) -> Command:
    return [
        site.prefix / "bin/mailpit",
        "--database",
        "mail.db",
        "--disable-version-check",
        "--smtp-disable-rdns",
        "--block-remote-css-and-fonts",
        "--listen",
        f"127.0.0.1:{site.port}",
        "--smtp",
        "127.0.0.1:0",
    ]


def seed(site: Site) -> None:
    client = Client(site.url)
    ids = {}
    for record in site.records():
        reply = client.request(
            "POST",
            "/api/v1/send",
            {
                "From": {"Email": f"customer{record.number % 12}@example.test"},
                "To": [{"Email": "desk@workshop.test"}],
                "Subject": record.title,
                "Text": f"{record.note}\n\n{SMALL_PRINT}\n\nSerial: {record.serial}\n",
                "Tags": [record.category],
            },
        )
        ids[json.loads(reply)["ID"]] = record.uuid.hex[:22]
    site.fix_ids("mail.db", ["mailbox.ID", "mailbox_data.ID", "message_tags.ID"], ids)


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "mail.db", {})


def sample_write(site: Site, client: Client) -> None:
    client.request("PUT", "/api/v1/messages", {"Read": True})
