"""Flask-AppBuilder's generated pages over a stock room: suppliers, parts and orders."""

from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18130

NOT_CONTENT = {
    "ab_user.last_login": "the time of the last login",
    "ab_user.*login_count": "counts of logins",
    "ab_user.changed_on": "each login sets it",
}


def install(site: Site) -> None:
    site.pip_install()


def fill(site: Site) -> None:
    site.write_records()
    login = site.spec["login"]
    script = site.source / "stockroom.py"
    site.run(
        site.prefix / "bin/python", script, "fill", login["username"], login["password"]
    )


def prepare(site: Site) -> Command:
    site.fill_once(fill)
    script = site.source / "stockroom.py"
    return [site.prefix / "bin/python", script, "serve", str(site.port)]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"username": login["username"], "password": login["password"]}
    client.submit(login["url"], login["url"], fields)


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "stock.db", NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    client.submit("/suppliers/add", "/suppliers/add", {"name": "Gilders' Hall"})
