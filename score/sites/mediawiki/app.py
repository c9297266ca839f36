"""MediaWiki in German, on SQLite under PHP's built-in server: an article per record."""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape

import dumps
from common import Client, Command, Record, Site

PORT = 18107

LIBRARIES = ("php-cli", "php-intl", "php-mbstring", "php-sqlite3", "php-xml")
SETTINGS = """
$wgPingback = false;
$wgUseInstantCommons = false;
$wgEnableEmail = false;
$wgJobRunRate = 0;
$wgCacheDirectory = "$IP/../cache";
"""
CATEGORIES = {
    "cleaning": "Reinigung",
    "engraving": "Gravur",
    "glazing": "Glasur",
    "joinery": "Tischlerei",
    "soldering": "Löten",
}
MAIN_PAGE = """Willkommen im Werkstattwiki. Jedes Stück hat eine eigene Seite.

* [[Spezial:Alle Seiten|Alle Seiten]]
* [[Spezial:Kategorien|Kategorien]]
* [[Spezial:Neue Seiten|Neue Seiten]]
"""
NOT_CONTENT = {
    "objectcache": "caches and sessions",
    "l10n_cache": "a cache",
    "module_deps": "a cache of the files that each style sheet uses",
    "searchindex*": "the search index",
    "job": "a queue of cache updates, which is never run",
    "page.page_touched": "when the page's cache was last emptied",
    "page.page_links_updated": "when the cache of its links was last filled",
}


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    version = site.spec["version"]
    site.apt_unpack(f"mediawiki={version}", f"mediawiki-classes={version}")


def prepare(site: Site) -> Command:
    wiki = site.state / "wiki"
    shutil.copytree(
        site.prefix / "usr/share/mediawiki",
        wiki,
        symlinks=True,
        ignore=shutil.ignore_patterns("extensions*"),
    )
    for link in [path for path in wiki.iterdir() if path.is_symlink()]:
        link.unlink()  # they all point into system folders
    (wiki / "extensions").mkdir()
    scripts = wiki / "maintenance"
    site.run(
        "php",
        scripts / "install.php",
        "--dbtype=sqlite",
        f"--dbpath={site.state / 'data'}",
        "--lang=de",
        f"--server={site.url}",
        "--scriptpath=",
        f"--confpath={wiki}",
        "--skins=Vector",
        "--pass=throw-away-4821",
        "Werkstattwiki",
        "Tester",
    )
    with (wiki / "LocalSettings.php").open("a") as settings:
        settings.write(SETTINGS)
    (site.state / "pages.xml").write_text(export(site.records()), encoding="utf-8")
    site.run("php", scripts / "importDump.php", "pages.xml")
    site.run("php", scripts / "runJobs.php")
    site.run("php", scripts / "rebuildrecentchanges.php")
    site.variables = {"PHP_CLI_SERVER_WORKERS": "4"}
    return [
        "php",
        "-d",
        "opcache.enable_cli=1",
        "-S",
        f"127.0.0.1:{site.port}",
        "-t",
        wiki,
    ]


def export(records: list[Record]) -> str:
    """The wiki's pages in MediaWiki's export format."""
    now = datetime.now(UTC)
    pages = [
        page(r.title, article(r), now - timedelta(minutes=100 - r.number))
        for r in records
    ]
    pages += [
        page(f"Kategorie:{name}", f"Stücke der Werkbank {name}.", now)
        for name in CATEGORIES.values()
    ]
    pages.append(page("Hauptseite", MAIN_PAGE, now + timedelta(seconds=1)))
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">{"".join(pages)}</mediawiki>'


def page(title: str, text: str, saved: datetime) -> str:
    return (
        f"<page><title>{title}</title><revision><timestamp>{saved:%Y-%m-%dT%H:%M:%SZ}</timestamp>"
        "<contributor><username>Tester</username></contributor><comment>Erster Entwurf</comment>"
        f"<text>{escape(text)}</text></revision></page>"
    )


def article(record: Record) -> str:
    return (
        f"Das Stück kam aus {record.town} mit abgenutzter Oberfläche aus {record.finish} an.\n\n"
        "Es wurde bei der Annahme geprüft, beschriftet und bis zur Reparatur im Lager verwahrt.\n\n"
        f'== Datenblatt ==\n{{| class="wikitable"\n! Auftrag\n| {record.number}\n|-\n'
        f"! Seriennummer\n| {record.serial}\n|}}\n\n[[Kategorie:{CATEGORIES[record.category]}]]"
    )


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "data/my_wiki.sqlite", NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    page = "/index.php?title=Dienstplan&action="
    client.submit(page + "edit", page + "submit", {"wpTextbox1": "Montags frei."})
