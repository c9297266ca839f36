"""Gitea: an organisation whose `repairs` repository has one issue per record."""

import base64
import getpass
import json
from collections.abc import Iterator

import dumps
from common import CATEGORIES, Client, Command, Site

PORT = 18101

CONFIG = """\
APP_NAME = Workshop forge
RUN_MODE = prod
RUN_USER = {user}
; Gitea's own switch for containers and CI machines that have no other account.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {state}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[service]
DISABLE_REGISTRATION = true
[repository]
DISABLE_MIGRATIONS = true
[indexer]
ISSUE_INDEXER_TYPE = db
[openid]
ENABLE_OPENID_SIGNIN = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
"""
NOT_CONTENT = {
    "session": "sessions",
    "auth_token": "sessions that are remembered",
    "user.last_login_unix": "the time of the last login",
    "user.updated_unix": "a login sets it",
}


def install(site: Site) -> None:
    site.conda_install(f"gitea={site.spec['version']}")


def prepare(site: Site) -> Command:
    config = site.state / "app.ini"
    config.write_text(
        CONFIG.format(user=getpass.getuser(), state=site.state, port=site.port)
    )
    site.variables = {"USER": getpass.getuser(), "GITEA_WORK_DIR": str(site.state)}
    gitea: Command = [site.prefix / "bin/gitea", "--config", config]
    login = site.spec["login"]
    site.run(*gitea, "migrate")
    site.run(
        *gitea,
        "admin",
        "user",
        "create",
        "--username",
        login["username"],
        "--password",
        login["password"],
        "--email",
        "tester@example.test",
        "--must-change-password=false",
    )
    return [*gitea, "web"]


def seed(site: Site) -> None:
    user, password = site.spec["login"]["username"], site.spec["login"]["password"]
    api = Client(site.url + "/api/v1")
    api.headers["Authorization"] = (
        "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    )

    def post(path: str, **body: object) -> dict[str, object]:
        reply: dict[str, object] = json.loads(api.request("POST", path, body))
        return reply

    token = post(f"/users/{user}/tokens", name="seed", scopes=["all"])["sha1"]
    api.headers["Authorization"] = (
        f"token {token}"  # spares a password hash per request
    )
    # Or else the first login, and the first view of a commit, would store these defaults.
    defaults = {"language": "en-US", "diff_view_style": "unified"}
    api.request("PATCH", "/user/settings", defaults)
    post("/orgs", username="workshop")
    post(
        "/orgs/workshop/repos",
        name="repairs",
        description="Repair tickets",
        auto_init=True,
    )
    post(
        "/orgs/workshop/repos",
        name="supplies",
        description="Things to order",
        auto_init=True,
    )
    repo = "/repos/workshop/repairs"
    labels = {
        name: post(f"{repo}/labels", name=name, color="#557799")["id"]
        for name in CATEGORIES
    }
    for record in site.records():
        post(
            f"{repo}/issues",
            title=record.title,
            labels=[labels[record.category]],
            body=f"{record.note}\n\nSerial: {record.serial}",
            closed=record.number % 9 == 0,
        )


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"user_name": login["username"], "password": login["password"]}
    client.submit(login["url"], login["url"], fields)


def dump(site: Site) -> Iterator[str]:
    yield from dumps.sqlite(site.state / "data/gitea.db", NOT_CONTENT)
    yield from dumps.files(site.state / "data/gitea-repositories", {})
