"""A static site built by Material for MkDocs: a section per category, a page per record."""

import json

from common import CATEGORIES, Command, Site

PORT = 18109

CONFIG = {
    "site_name": "Workshop handbook",
    "theme": {
        "name": "material",
        "font": False,  # fonts would come from another host
        "features": ["navigation.indexes", "navigation.prune"],
    },
}


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    records = site.records()
    pages = {
        "index.md": "# Workshop handbook\n\nEvery item has a page. Search, or pick a bench.\n"
    }
    for category in CATEGORIES:
        links = "".join(
            f"- [{r.title}]({r.slug}.md)\n" for r in records if r.category == category
        )
        pages[f"{category}/index.md"] = (
            f"# {category.title()}\n\nOn this bench:\n\n{links}"
        )
    for r in records:
        pages[f"{r.category}/{r.slug}.md"] = (
            f"# {r.title}\n\n{r.note}\n\n## Record\n\n| Field | Value |\n|---|---|\n"
            f"| Ticket | {r.number} |\n| Serial | {r.serial} |\n"
        )
    for name, text in pages.items():
        path = site.state / "docs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    config = CONFIG | {"site_url": site.url}
    (site.state / "mkdocs.yml").write_text(json.dumps(config))  # JSON is valid YAML
    site.run(site.prefix / "bin/mkdocs", "build")
    return [
        site.prefix / "bin/python",
        "-m",
        "http.server",
        "--directory",
        "site",
        "--bind",
        "127.0.0.1",
        str(site.port),
    ]
