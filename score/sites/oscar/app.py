"""The Oscar shop with its stock storefront: a product per record."""

import shutil
from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18118

# The stock page asks another host for jQuery before it tries its own copy.
BASE = """\
{% extends "oscar/base.html" %}{% load static %}
{% block cdn_scripts %}
<script src="{% static 'oscar/js/jquery/jquery.min.js' %}"></script>
{% endblock %}
"""
NOT_CONTENT = {
    **dumps.DJANGO,
    "thumbnail_kvstore": "a cache",
    "analytics_productrecord": "counts of views: an access log",
    "analytics_userproductview": "an access log",
    "analytics_usersearch": "an access log",
}


def install(site: Site) -> None:
    site.pip_install()


def prepare(site: Site) -> Command:
    for name in ("settings.py", "urls.py", "seed.py"):
        shutil.copyfile(site.source / name, site.state / name)
    for folder in ("templates/oscar", "static/media"):
        (site.state / folder).mkdir(parents=True)
    (site.state / "templates/oscar/base.html").write_text(BASE)
    (picture,) = site.prefix.glob("lib/*/*/oscar/static/oscar/img/image_not_found.jpg")
    shutil.copy(picture, site.state / "static/media")
    site.write_records()
    site.variables = {"DJANGO_SETTINGS_MODULE": "settings"}
    python = site.prefix / "bin/python"
    site.run(python, "seed.py")
    return [
        python,
        *("-m", "django", "runserver", "--noreload", "--insecure"),
        f"127.0.0.1:{site.port}",
    ]


def dump(site: Site) -> Iterator[str]:
    return dumps.sqlite(site.state / "shop.db", NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    page = f"/catalogue/{site.records()[0].slug}_1/"
    client.submit(page, "/basket/add/1/", {"quantity": "1"})
