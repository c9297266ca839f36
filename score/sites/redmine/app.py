"""Redmine on SQLite under WEBrick: an issue per record, in two projects."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import dumps
from common import Client, Command, Site

PORT = 18115

GEMS = """
actionpack-action-caching actionpack-xml-parser addressable bundler coderay commonmarker
csv html-pipeline i18n jquery-rails mail marcel mini-magick mini-mime mocha net-ldap
nokogiri rack rack-test rails rails-dom-testing rails-observers rbpdf redcarpet
request-store roadie roadie-rails rotp rouge rqrcode sanitize sqlite3 task-list webrick zip
"""
SCRIPTS = ("libjs-chart.js", "libjs-jquery", "libjs-jquery-ui", "libjs-raphael")
DATABASE = {"production": {"adapter": "sqlite3", "database": "workshop.db"}}
NOT_CONTENT = {
    "users.last_login_on": "the time of the last login",
}


def install(site: Site) -> None:
    site.apt_install("ruby", *SCRIPTS, *(f"ruby-{gem}" for gem in GEMS.split()))
    site.apt_unpack(f"redmine={site.spec['version']}")
    for link in [path for path in site.prefix.rglob("*") if path.is_symlink()]:
        folder = Path("/") / link.parent.relative_to(site.prefix)
        target = os.path.normpath(folder / link.readlink())
        link.unlink()  # they all point into system folders
        if link.suffix == ".js":
            shutil.copyfile(target, link)


def prepare(site: Site) -> Command:
    shutil.copytree(site.prefix / "usr/share/redmine", site.state, dirs_exist_ok=True)
    instance = site.state / "instances/default"
    for folder in ("config", "log", "tmp"):
        (instance / folder).mkdir(parents=True)
    (instance / "config/database.yml").write_text(json.dumps(DATABASE))
    (instance / "config/secret_key.txt").write_text("throw-away-test-value")
    (site.state / "Gemfile.local").write_text("gem 'sqlite3'\ngem 'webrick'\n")
    site.write_records()
    site.variables = {"RAILS_ENV": "production", "RAILS_SERVE_STATIC_FILES": "1"}
    site.run("ruby", site.source / "seed.rb")
    return ["rackup", "-E", "production", "-o", "127.0.0.1", "-p", str(site.port)]


def dump(site: Site) -> Iterator[str]:
    (database,) = site.state.rglob("workshop.db")
    return dumps.sqlite(database, NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    user = {"login": "odile", "firstname": "Odile", "lastname": "Marit"}
    user |= {"mail": "odile@example.test", "password": "throw-away-4821"}
    user["password_confirmation"] = user["password"]
    fields = {f"user[{name}]": value for name, value in user.items()}
    client.submit("/account/register", "/account/register", fields)
