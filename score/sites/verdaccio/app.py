"""Verdaccio with no uplinks: one scoped package per record, and one that needs a login."""

import base64
import hashlib
import io
import json
import tarfile
from collections.abc import Iterator

import dumps
from common import Client, Command, Site

PORT = 18104


def install(site: Site) -> None:
    site.installer(
        "npm",
        "install",
        "--prefix",
        site.prefix,
        "--no-audit",
        "--no-fund",
        "--ignore-scripts",
        "--loglevel=error",
        f"verdaccio@{site.spec['version']}",
    )


def prepare(site: Site) -> Command:
    config = {
        "storage": "./storage",
        "web": {"title": "Workshop packages", "gravatar": False},
        "auth": {"htpasswd": {"file": "./htpasswd", "max_users": 1}},
        "security": {
            "api": {"jwt": {"sign": {"expiresIn": "1d"}}}
        },  # no password hash per publish
        "uplinks": {},
        "packages": {
            "@staff/*": {"access": "$authenticated", "publish": "$authenticated"},
            "**": {"access": "$all", "publish": "$authenticated"},
        },
        "middlewares": {"audit": {"enabled": False}},
        "log": {"type": "stdout", "format": "pretty", "level": "http"},
    }
    (site.state / "config.yaml").write_text(json.dumps(config))  # JSON is valid YAML
    return [
        site.prefix / "node_modules/.bin/verdaccio",
        "--config",
        site.state / "config.yaml",
        "--listen",
        f"127.0.0.1:{site.port}",
    ]


def publish(
    client: Client, name: str, version: str, readme: str, **fields: object
) -> None:
    manifest = {"name": name, "version": version, "license": "MIT", **fields}
    content = json.dumps(manifest).encode()
    member = tarfile.TarInfo("package/package.json")
    member.size = len(content)
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    tarball = buffer.getvalue()
    file = f"{name.partition('/')[2]}-{version}.tgz"
    dist = {
        "shasum": hashlib.sha1(tarball).hexdigest(),
        "tarball": f"{client.base}/{name}/-/{file}",
    }
    client.request(
        "PUT",
        "/" + name.replace("/", "%2f"),
        {
            "_id": name,
            "name": name,
            "readme": readme,
            "dist-tags": {"latest": version},
            "versions": {version: {**manifest, "readme": readme, "dist": dist}},
            "_attachments": {
                file: {
                    "data": base64.b64encode(tarball).decode(),
                    "length": len(tarball),
                }
            },
        },
    )


def seed(site: Site) -> None:
    user, password = site.spec["login"]["username"], site.spec["login"]["password"]
    client = Client(site.url)
    reply = client.request(
        "PUT", f"/-/user/org.couchdb.user:{user}", {"name": user, "password": password}
    )
    client.headers["Authorization"] = f"Bearer {json.loads(reply)['token']}"
    for record in site.records():
        name = f"@{record.category}/{record.slug}"
        readme = f"# {record.title}\n\n{record.note}\n\nSerial: {record.serial}\n"
        if record.number % 3 == 0:
            publish(
                client,
                name,
                f"1.{record.number}.0",
                readme,
                description=record.note,
                dependencies={f"legacy-{record.finish}": "^1.0.0"},
            )
        publish(
            client,
            name,
            f"2.{record.number}.0",
            readme,
            description=record.note,
            dependencies={f"polish-{record.finish}": "^2.0.0"},
        )
    publish(
        client,
        "@staff/stock-room",
        "1.0.0",
        "# Stock room\n\nSpare wicks are in bin Ö-7741.\n",
        description="Where things are kept",
    )


def log_in(client: Client, login: dict[str, str]) -> None:
    reply = client.request(
        "POST",
        "/-/verdaccio/sec/login",
        {"username": login["username"], "password": login["password"]},
    )
    client.headers["Authorization"] = f"Bearer {json.loads(reply)['token']}"


def dump(site: Site) -> Iterator[str]:
    yield from dumps.files(site.state / "storage", {})
    yield dumps.line("users", "", {"file": (site.state / "htpasswd").read_text()}, {})


def sample_write(site: Site, client: Client) -> None:
    publish(client, "@staff/rota", "1.0.0", "# Rota\n")
