"""HyperKitty without Mailman's core: a mailing list per category, a thread per record."""

import shutil
from collections.abc import Iterator

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Site

PORT = 18135


def install(site: Site) -> None:
    site.pip_install()


def django(site: Site) -> Command:
    return [site.prefix / "bin/python", "-m", "django"]


def fill(site: Site) -> None:
    for name in ("settings.py", "urls.py", "seed.py"):
        shutil.copyfile(site.source / name, site.state / name)
    site.write_records()
    site.run(site.prefix / "bin/python", "seed.py", f"127.0.0.1:{site.port}")


def prepare(site: Site) -> Command:
    site.variables = {"DJANGO_SETTINGS_MODULE": "settings", **NO_OTHER_HOSTS}
    site.fill_once(fill)
    return [
        *django(site),
        *("runserver", "--noreload", "--nostatic", "--skip-checks"),
        f"127.0.0.1:{site.port}",
    ]


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "archive.db", dumps.DJANGO)


def sample_write(site: Site, client: Client) -> None:
    """Signing up is the write that a visitor can make."""
    fields = {
        "username": "warden",
        "email": "warden@example.test",
        "password1": "Throw-away-4821",
        "password2": "Throw-away-4821",
    }
    client.submit("/accounts/signup/", "/accounts/signup/", fields)
