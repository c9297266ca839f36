"""changedetection.io with forty watches in four groups, behind a password."""

from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18123

# One shell holds the application and the watched pages, so that they stop together.
SERVERS = """\
python "$1/watches.py" "$3" &
changedetection.io -h 127.0.0.1 -p "$2" -d "$PWD/data" -l WARNING &
trap wait TERM
wait $!
"""
NOT_CONTENT = {
    "secret.txt": "the key that signs sessions",
}


def install(site: Site) -> None:
    site.pip_install()


def fill(site: Site) -> None:
    password = site.spec["login"]["password"]
    seed = site.source / "seed.py"
    site.run(site.prefix / "bin/python", seed, password, site.spec["version"])


def prepare(site: Site) -> Command:
    pages_port = site.port + 100
    proxies = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    site.variables = {
        **dict.fromkeys(proxies, f"http://127.0.0.1:{pages_port}"),
        "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",  # or it looks each host up first
        "DISABLE_VERSION_CHECK": "true",
        "ENABLE_NO_PROXY_OPTION": "false",
        "LLM_FEATURES_DISABLED": "true",
        "LITELLM_LOCAL_MODEL_COST_MAP": "true",
        "FETCH_WORKERS": "2",
    }
    site.fill_once(fill)
    return ["sh", "-c", SERVERS, "sh", site.source, str(site.port), str(pages_port)]


def log_in(client: Client, login: dict[str, str]) -> None:
    client.submit(login["url"], login["url"], {"password": login["password"]})


def dump(site: Site) -> Iterator[str]:
    return dumps.files(site.state / "data", NOT_CONTENT)
