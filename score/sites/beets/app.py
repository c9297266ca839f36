"""The web plugin of beets, which only reads, over 24 albums by eight artists."""

import json

from common import NO_OTHER_HOSTS, Command, Site

PORT = 18126


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    site.variables = {"BEETSDIR": str(site.state), **NO_OTHER_HOSTS}
    config = {
        "library": str(site.state / "library.db"),
        "directory": str(site.state / "music"),
        "plugins": ["web"],
        "web": {"host": "127.0.0.1", "port": site.port, "readonly": True},
    }
    (site.state / "config.yaml").write_text(json.dumps(config))
    site.write_records()
    site.run(site.prefix / "bin/python", site.source / "seed.py")
    return [site.prefix / "bin/beet", "web"]
