"""DokuWiki under PHP's built-in server: a namespace per category, a page per record."""

import shutil
from collections.abc import Iterator

import dumps
from common import Command, Site

PORT = 18105

LIBRARIES = [
    "php-cli",
    "php-mbstring",
    "php-xml",
    "php-geshi",
    "php-phpseclib",
    "libphp-simplepie",
    "libjs-jquery",
    "libjs-jquery-cookie",
    "libjs-jquery-ui",
]
CONFIG = """<?php
$conf['title'] = 'Workshop wiki';
$conf['savedir'] = './data';
$conf['useheading'] = 1;
$conf['breadcrumbs'] = 0;  // a trail of visited pages would leak one answer into the next
$conf['license'] = '';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['recent_days'] = 3650;
"""
PLUGINS_THAT_CALL_OUT = ("extension", "popularity")
NOT_CONTENT = {
    "cache/*": "caches",
    "index/*": "the search index, which is brought up to date as pages are viewed",
    "meta/*.indexed": "marks of that index",
    "meta/*.trimmed": "marks of when its own housekeeping last ran",
    "meta/*.meta": "a cache of what rendering a page found",
    "meta/_htcookiesalt*": "signs sessions, and is made on first use",
    "log/*": "error logs",
    "tmp/*": "sessions",
}


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    site.apt_unpack(f"dokuwiki={site.spec['version']}")
    for link in [path for path in site.prefix.rglob("*") if path.is_symlink()]:
        link.unlink()  # they all point into system folders


def prepare(site: Site) -> Command:
    """Gather Debian's scattered folders into one self-contained wiki."""
    wiki = site.state / "wiki"
    shutil.copytree(site.prefix / "usr/share/dokuwiki", wiki)
    shutil.copytree(site.prefix / "var/lib/dokuwiki", wiki, dirs_exist_ok=True)
    shutil.copytree(site.prefix / "etc/dokuwiki", wiki / "conf")
    (wiki / "inc/preload.php").unlink()
    (wiki / "install.php").unlink()
    for plugin in PLUGINS_THAT_CALL_OUT:
        shutil.rmtree(wiki / "lib/plugins" / plugin)
    (wiki / "conf/local.php").write_text(CONFIG)
    site.write_records()
    site.run("php", site.source / "seed.php")
    site.variables = {"PHP_CLI_SERVER_WORKERS": "4"}
    return [
        "php",
        "-d",
        f"session.save_path={wiki / 'data/tmp'}",
        "-S",
        f"127.0.0.1:{site.port}",
        "-t",
        wiki,
    ]


def dump(site: Site) -> Iterator[str]:
    return dumps.files(site.state / "wiki/data", NOT_CONTENT)
