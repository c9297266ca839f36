"""Wagtail's admin over a magazine: an article per record, in four sections."""

import shutil
from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18121

NOT_CONTENT = {
    **dumps.DJANGO,
    "wagtailadmin_editingsession": "heartbeats of open editors, which lock nothing",
    "wagtailadmin_formstate": "a cache of the editor's form, for its live preview",
    "wagtailsearch_indexentry*": "the search index",
    "wagtailcore_referenceindex": "an index of the links between records",
    "wagtaildocs_document.file_size": "a cache, filled on first use",
    "wagtaildocs_document.file_hash": "a cache, filled on first use",
}
# With these, a field that a draft loses shows as a change, and not only as one more revision.
DRAFTS = """
select page.id, revision.content from wagtailcore_page page
join wagtailcore_revision revision on revision.id = page.latest_revision_id
"""


def install(site: Site) -> None:
    site.pip_install()


def fill(site: Site) -> None:
    shutil.copytree(site.source / "magazine", site.state / "magazine")
    shutil.copyfile(site.source / "seed.py", site.state / "seed.py")
    site.write_records()
    login = site.spec["login"]
    python = site.prefix / "bin/python"
    site.run(python, "seed.py", login["username"], login["password"])


def prepare(site: Site) -> Command:
    site.variables = {
        "DJANGO_SETTINGS_MODULE": "magazine.settings",
        "PORT": str(site.port),
    }
    site.fill_once(fill)
    return [
        site.prefix / "bin/python",
        *("-m", "django", "runserver", "--noreload", "--insecure", "--skip-checks"),
        f"127.0.0.1:{site.port}",
    ]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"username": login["username"], "password": login["password"]}
    client.submit(login["url"], login["url"], fields)


def dump(site: Site) -> Iterator[str]:
    database = site.state / "magazine.db"
    yield from dumps.sqlite(database, NOT_CONTENT)
    with dumps.reading(database) as db:
        yield from dumps.rows("draft", ["id"], map(dict, db.execute(DRAFTS)), {})
    yield from dumps.files(site.state / "media", {})
