"""The Machina forum with its stock pages: a forum per category, a topic per record."""

import shutil
from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18120

NOT_CONTENT = {
    **dumps.DJANGO,
    "forum_conversation_topic.views_count": "a count of views: an access log",
}


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    for name in ("settings.py", "seed.py"):
        shutil.copyfile(site.source / name, site.state / name)
    site.write_records()
    site.variables = {"DJANGO_SETTINGS_MODULE": "settings"}
    python = site.prefix / "bin/python"
    site.run(python, "seed.py")
    return [
        python,
        *("-m", "django", "runserver", "--noreload", "--insecure"),
        f"127.0.0.1:{site.port}",
    ]


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "forum.db", NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    """A visitor may not write, so this is the administrator's command."""
    user = ("--noinput", "--username", "warden", "--email", "warden@example.test")
    django: Command = [site.prefix / "bin/python", "-m", "django"]
    site.run(*django, "createsuperuser", "--settings", "settings", *user)
