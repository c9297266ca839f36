"""Traefik's dashboard over a file provider, with a router and a service per record."""

import json
import time
from contextlib import suppress
from typing import Any

from common import CATEGORIES, Client, Command, Record, Site

PORT = 18132

# The dashboard asks its makers' site for a menu, whatever the settings. This stops it.
OWN_HOST_ONLY = "connect-src 'self'; frame-src 'self'"
DASHBOARD = {
    "rule": "PathPrefix(`/api`) || PathPrefix(`/dashboard`)",
    "entryPoints": ["admin"],
    "middlewares": ["own-host-only"],
    "service": "api@internal",
}


def install(site: Site) -> None:
    site.conda_install(f"traefik={site.spec['version']}")


def middlewares() -> dict[str, Any]:
    made: dict[str, Any] = {
        "own-host-only": {"headers": {"contentSecurityPolicy": OWN_HOST_ONLY}},
        "squeeze": {"compress": {"minResponseBodyBytes": 2048}},
        "try-again": {"retry": {"attempts": 3}},
    }
    for number, name in enumerate(CATEGORIES, 1):
        limit = {"average": 85 * number + 40, "burst": 130 * number + 55}
        made[f"{name}-limit"] = {"rateLimit": limit}
        made[f"{name}-prefix"] = {"stripPrefix": {"prefixes": [f"/{name}"]}}
        made[f"{name}-staff"] = {
            "ipAllowList": {"sourceRange": [f"127.{number}.0.0/16"]}
        }
        made[f"{name}-guard"] = {
            "chain": {"middlewares": [f"{name}-staff", f"{name}-limit"]}
        }
    return made


def router(record: Record) -> dict[str, Any]:
    """Every seventh router names a middleware that is not defined, and so is in error."""
    used = [f"{record.category}-guard", f"{record.category}-prefix"]
    used.append("squeeze" if record.number % 7 else "old-sign-on")
    path = f"/{record.category}/{record.number}"
    return {
        "rule": f"Host(`{record.finish}.workshop.test`) && PathPrefix(`{path}`)",
        "entryPoints": ["web"],
        "middlewares": used,
        "service": f"{record.slug}-pool",
    }


def service(site: Site, record: Record) -> dict[str, Any]:
    """Nothing listens at the servers' addresses, and no health check calls them."""
    servers = [
        {"url": f"http://127.0.{record.number}.{host}:{site.port + 200}"}
        for host in range(11, 12 + record.number % 3)
    ]
    return {"loadBalancer": {"servers": servers}}


def prepare(site: Site) -> Command:
    records = site.records()
    http = {
        "routers": {"dashboard": DASHBOARD} | {r.slug: router(r) for r in records},
        "services": {f"{r.slug}-pool": service(site, r) for r in records},
        "middlewares": middlewares(),
    }
    (site.state / "routes.yml").write_text(json.dumps({"http": http}, indent=2))
    settings = {
        "global": {"checkNewVersion": False, "sendAnonymousUsage": False},
        "api": {"dashboard": True, "disableDashboardAd": True},
        "entryPoints": {
            "admin": {"address": f"127.0.0.1:{site.port}"},
            "web": {"address": f"127.0.0.1:{site.port + 100}"},
        },
        "providers": {"file": {"filename": "routes.yml", "watch": False}},
    }
    (site.state / "traefik.yml").write_text(json.dumps(settings, indent=2))
    return [site.prefix / "bin/traefik", "--configFile=traefik.yml"]


def seed(site: Site) -> None:
    """The server answers before it has read its routes, of which the dashboard is one."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(OSError):
            Client(site.url).request("GET", "/api/overview")
            return
        time.sleep(0.2)
    raise TimeoutError(f"the routes were not loaded; see {site.log}")
