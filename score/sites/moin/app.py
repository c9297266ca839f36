"""MoinMoin 2, which anyone may read and its users may edit: a page per record."""

from collections.abc import Iterator

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Site

PORT = 18139

PASSWORD = "Throw-away-4821"
NOT_CONTENT = {
    "index/*": "the search index",
    "sql/*": "dumped as locks and drafts",
}


def install(site: Site) -> None:
    site.pip_install()


def fill(site: Site) -> None:
    moin = site.prefix / "bin/moin"
    site.run(moin, "create-instance")
    config = site.state / "wikiconfig.py"
    settings = {
        "My MoinMoin": "Workshop wiki",
        "http://127.0.0.1:8080": site.url,
        "YOUR-TRUSTED-EDITORS-GROUP": "Known",
    }
    text = config.read_text()
    for placeholder, value in settings.items():
        text = text.replace(placeholder, value)
    config.write_text(f'{text}\nSECRET_KEY = "a throw-away key for the workshop"\n')
    site.run(moin, "index-create")
    site.write_records()
    site.run(site.prefix / "bin/python", site.source / "seed.py", PASSWORD)


def prepare(site: Site) -> Command:
    site.variables = dict(NO_OTHER_HOSTS)
    site.fill_once(fill)
    return [
        *(site.prefix / "bin/moin", "run"),
        *("--host", "127.0.0.1", "--port", str(site.port)),
    ]


def dump(site: Site) -> Iterator[str]:
    yield from dumps.files(site.state / "wiki", NOT_CONTENT)
    locks = site.state / "wiki/sql/edit_utils.db"
    if locks.exists():  # it is made when an editor is first opened
        yield from dumps.sqlite(locks, {})


def sample_write(site: Site, client: Client) -> None:
    login = {"login_username": "Odile", "login_password": PASSWORD}
    client.submit("/+login", "/+login", login)
    page = "/+modify/Home"
    client.submit(page, page, {"content_form_data_text": "Closed for stocktaking."})
