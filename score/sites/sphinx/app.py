"""A static site built by Sphinx: a chapter per category, a page per record."""

import json

from common import CATEGORIES, Command, Site

PORT = 18117

CONFIG = 'project = "Workshop manual"\nhtml_theme = "classic"\n'


def install(site: Site) -> None:
    site.pip_install()


def page(title: str, body: str) -> str:
    return f"{title}\n{'=' * len(title)}\n\n{body}\n"


def contents(names: list[str]) -> str:
    return ".. toctree::\n   :maxdepth: 1\n\n" + "".join(f"   {n}\n" for n in names)


def prepare(site: Site) -> Command:
    records = site.records()
    files = {
        "conf.py": CONFIG,
        "index.rst": page(
            "Workshop manual", contents([f"{c}/index" for c in CATEGORIES])
        ),
    }
    for category in CATEGORIES:
        slugs = [r.slug for r in records if r.category == category]
        files[f"{category}/index.rst"] = page(category.title(), contents(slugs))
    for r in records:
        files[f"{r.category}/{r.slug}.rst"] = page(
            r.title,
            f".. index:: single: {r.town}; {r.title}\n\n{r.note}\n\n"
            f":Ticket: {r.number}\n:Serial: {r.serial}",
        )
    for name, text in files.items():
        path = site.state / "docs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    site.run(site.prefix / "bin/sphinx-build", "docs", "site")
    return [
        site.prefix / "bin/python",
        *("-m", "http.server", "--directory", "site", "--bind", "127.0.0.1"),
        str(site.port),
    ]


def look_up(script: str, word: str) -> list[str]:
    """The titles that the search page finds for a word that is its own stem."""
    index = json.loads(script.removeprefix("Search.setIndex(").removesuffix(")"))
    pages = index["terms"].get(word.lower(), [])
    return [index["titles"][n] for n in (pages if isinstance(pages, list) else [pages])]
