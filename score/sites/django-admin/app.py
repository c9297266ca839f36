"""Django's admin over the two small models in shop/."""

import json
import shutil
from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18103


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    (site.state / "shop").mkdir()
    for module in site.source.glob("shop/*.py"):
        shutil.copyfile(module, site.state / "shop" / module.name)
    fields = ("title", "category", "town", "note", "serial")
    fixture = [
        {
            "model": "shop.item",
            "pk": r.number,
            "fields": {f: getattr(r, f) for f in fields},
        }
        for r in site.records()
    ]
    (site.state / "items.json").write_text(json.dumps(fixture))
    login = site.spec["login"]
    site.variables = {
        "DJANGO_SETTINGS_MODULE": "shop.settings",
        "DJANGO_SUPERUSER_PASSWORD": login["password"],
    }
    django: Command = [site.prefix / "bin/python", "-m", "django"]
    site.run(*django, "migrate", "--run-syncdb")
    site.run(*django, "loaddata", "items.json")
    site.run(
        *django,
        "createsuperuser",
        "--noinput",
        "--username",
        login["username"],
        "--email",
        "tester@example.test",
    )
    return [*django, "runserver", "--noreload", "--insecure", f"127.0.0.1:{site.port}"]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {
        "username": login["username"],
        "password": login["password"],
        "next": "/admin/",
    }
    client.submit(login["url"], login["url"], fields)


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "shop.db", dumps.DJANGO)
