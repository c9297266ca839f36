"""The Machina forum with its stock pages: a forum per category, a topic per record."""

import shutil

from common import Command, Site

PORT = 18120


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
