"""Label Studio with text projects: three large ones, and a small one for each week."""

import shutil
from collections.abc import Iterator

import dumps
from common import NO_OTHER_HOSTS, Client, Command, Site

PORT = 18136

NOT_CONTENT = {
    "django_session": "sessions",
    "htx_user.last_login": "the time of the last login",
    "htx_user.last_activity": "the time of the last request: a heartbeat",
    "htx_user.activity_at": "the time of the last request: a heartbeat",
}


def install(site: Site) -> None:
    site.pip_install()


def fill(site: Site) -> None:
    shutil.copyfile(site.source / "seed.py", site.state / "seed.py")
    site.write_records()
    login = site.spec["login"]
    python = site.prefix / "bin/python"
    site.run(python, "seed.py", login["username"], login["password"])


def prepare(site: Site) -> Command:
    site.variables = {
        "LABEL_STUDIO_BASE_DATA_DIR": str(site.state / "data"),
        "SECRET_KEY": "throw-away-test-value",
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "FEATURE_FLAGS_OFFLINE": "true",
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        # The server also downloads tips for its pages, and no setting turns that off.
        **NO_OTHER_HOSTS,
    }
    site.fill_once(fill)
    return [
        site.prefix / "bin/label-studio",
        *("start", "--no-browser", "--internal-host", "127.0.0.1"),
        *("--port", str(site.port)),
    ]


def log_in(client: Client, login: dict[str, str]) -> None:
    fields = {"email": login["username"], "password": login["password"]}
    client.submit(login["url"], login["url"], fields)


def dump(site: Site) -> Iterator[str]:
    yield from dumps.sqlite(site.state / "data/label_studio.sqlite3", NOT_CONTENT)
    yield from dumps.files(site.state / "data/media", {})


def sample_write(site: Site, client: Client) -> None:
    client.request("POST", "/api/projects", {"title": "Gilding notes"})
