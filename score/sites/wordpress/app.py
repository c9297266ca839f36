"""WordPress on MariaDB under PHP's built-in server: a post per record."""

import getpass
import json
import shutil
import time
from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18111

LIBRARIES = (
    "php-cli",
    "php-mysql",
    "php-mbstring",
    "php-xml",
    "libaio1",
    "libnuma1",
    "liburing2",
)
CONFIG = """<?php
define('DB_NAME', 'workshop');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{state}/db.sock');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}');
define('WP_SITEURL', '{url}');
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
# One shell holds both servers, so that they stop together. The database has no TCP port.
SERVERS = """\
"$1/usr/sbin/mariadbd" --no-defaults --basedir="$1/usr" --datadir="$PWD/db" --user="$2" \\
    --socket="$PWD/db.sock" --skip-networking --skip-grant-tables \\
    --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0 &
php -d opcache.enable_cli=1 -S "127.0.0.1:$3" -t blog &
trap wait TERM
wait
"""
NOT_CONTENT = {
    "wp_options:_transient_*": "caches",
    "wp_options:_site_transient_*": "caches",
}


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    version = site.spec["version"]
    site.apt_unpack(
        f"wordpress={version}",
        f"wordpress-theme-twentytwentyone={version}",
        "mariadb-server-core",
    )


def prepare(site: Site) -> Command:
    blog = site.state / "blog"
    shutil.copytree(
        site.prefix / "usr/share/wordpress", blog, ignore_dangling_symlinks=True
    )
    (blog / "wp-config.php").write_text(CONFIG.format(state=site.state, url=site.url))
    (site.state / "db/workshop").mkdir(parents=True)  # a folder is an empty database
    site.write_records()
    site.variables = {"PHP_CLI_SERVER_WORKERS": "4"}
    return ["sh", "-c", SERVERS, "sh", site.prefix, getpass.getuser(), str(site.port)]


def seed(site: Site) -> None:
    deadline = time.monotonic() + 60
    while not (site.state / "db.sock").exists() and time.monotonic() < deadline:
        time.sleep(0.2)
    site.run("php", site.source / "seed.php")


def dump(site: Site) -> Iterator[str]:
    for table in json.loads(site.output("php", site.source / "dump.php")):
        yield from dumps.rows(table["name"], table["keys"], table["rows"], NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    comment = {"comment": "Is it ready?", "author": "Odile", "email": "o@example.test"}
    client.submit("/?name=" + site.records()[0].slug, "/wp-comments-post.php", comment)
