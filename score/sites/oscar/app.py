"""The Oscar shop with its stock storefront: a product per record."""

import shutil

from common import Command, Site

PORT = 18118

# The stock page asks another host for jQuery before it tries its own copy.
BASE = """\
{% extends "oscar/base.html" %}{% load static %}
{% block cdn_scripts %}
<script src="{% static 'oscar/js/jquery/jquery.min.js' %}"></script>
{% endblock %}
"""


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
