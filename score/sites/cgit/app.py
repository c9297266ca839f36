"""cgit under lighttpd: a repository with a commit and a file per record."""

import subprocess

from common import Command, Site

PORT = 18112

CGITRC = """\
root-title=Workshop repositories
root-desc=What came in, and what it needs
virtual-root=/cgit/
css=/cgit.css
logo=/cgit.png
max-commit-count=20
repo.url=ledger
repo.path={state}/ledger.git
repo.desc=A card for every item
repo.url=supplies
repo.path={state}/supplies.git
repo.desc=Things to order
"""
LIGHTTPD = """\
server.bind = "127.0.0.1"
server.port = {port}
server.document-root = "{prefix}/usr/share/cgit"
server.modules = ("mod_alias", "mod_setenv", "mod_cgi")
mimetype.assign = (".css" => "text/css", ".js" => "text/javascript", ".png" => "image/png")
$HTTP["url"] =~ "^/cgit/" {{
    alias.url = ("/cgit" => "{prefix}/usr/lib/cgit/cgit.cgi")
    cgi.assign = ("" => "")
    setenv.add-environment = ("CGIT_CONFIG" => "{state}/cgitrc")
}}
"""
AUTHORS = ("Odile", "Tamsin", "Bertil", "Ignace", "Marit", "Yusuf", "Rhoswen")
FIRST_COMMIT = 1_700_000_000  # fixed dates give fixed commit ids


def install(site: Site) -> None:
    site.apt_install("git", "liblua5.1-0", "libxxhash0", "libnettle8")
    site.apt_unpack(f"cgit={site.spec['version']}", "lighttpd")


def prepare(site: Site) -> Command:
    cards = [
        commit(
            r.number,
            f"Receive {r.title}\n\n{r.note}",
            f"{r.category}/{r.slug}.txt",
            f"{r.title}\nTown: {r.town}\nSerial: {r.serial}",
        )
        for r in site.records()
    ]
    repository(site, "ledger.git", cards)
    repository(
        site, "supplies.git", [commit(0, "Start the list", "order.txt", "Flux, wicks")]
    )
    values = {"state": site.state, "prefix": site.prefix, "port": site.port}
    (site.state / "cgitrc").write_text(CGITRC.format_map(values))
    (site.state / "lighttpd.conf").write_text(LIGHTTPD.format_map(values))
    return [
        site.prefix / "usr/sbin/lighttpd",
        "-D",
        "-f",
        "lighttpd.conf",
        "-m",
        site.prefix / "usr/lib/lighttpd",
    ]


def repository(site: Site, name: str, commits: list[str]) -> None:
    site.run("git", "init", "--bare", "--initial-branch=master", name)
    subprocess.run(
        ["git", "fast-import", "--quiet"],
        input="".join(commits).encode(),
        cwd=site.state / name,
        env=site.environment(),
        check=True,
    )


def commit(number: int, message: str, path: str, text: str) -> str:
    """A commit that adds one file, as `git fast-import` reads it."""
    author = AUTHORS[number % len(AUTHORS)]
    return (
        "commit refs/heads/master\n"
        f"committer {author} <{author.lower()}@example.test> {FIRST_COMMIT + number * 86_400} +0000\n"
        f"data <<END\n{message}\nEND\n"
        f"M 644 inline {path}\ndata <<END\n{text}\nEND\n\n"
    )
