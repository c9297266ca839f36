"""RabbitMQ's management pages: an exchange and six queues for each service of two vhosts."""

import base64
import contextlib
import json
import time
from collections.abc import Iterator
from typing import Any

import dumps
from common import Client, Command, Site

PORT = 18122

SERVICES = {
    "prod": "audit billing catalogue couriers invoices mail orders stock",
    "staging": "billing couriers mail orders",
    "/": "chores",
}
EVENTS = ("created", "changed", "closed", "retry", "dlq", "sync")
DEPTHS = {
    ("prod", "billing.dlq"): 23,
    ("prod", "mail.retry"): 4,
    ("prod", "orders.created"): 9,
    ("staging", "billing.dlq"): 2,
    ("staging", "couriers.sync"): 47,
}
CONFIG = """\
listeners.tcp = none
management.tcp.ip = 127.0.0.1
management.tcp.port = {port}
collect_statistics_interval = 500
definitions.import_backend = local_filesystem
definitions.local.path = {state}/definitions.json
"""
ERLANG = """\
-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false \
+S 2 +sbwt none +sbwtdcpu none +sbwtdio none"""
# Erlang's port mapper would outlive the broker if the broker started it.
SERVERS = """\
epmd &
"$1/lib/rabbitmq/sbin/rabbitmq-server" &
trap wait TERM
wait $!
"""
# The fields that name each kind of definition.
KEYS = {
    "users": ["name"],
    "vhosts": ["name"],
    "permissions": ["vhost", "user"],
    "topic_permissions": ["vhost", "user", "exchange"],
    "parameters": ["vhost", "component", "name"],
    "global_parameters": ["name"],
    "policies": ["vhost", "name"],
    "queues": ["vhost", "name"],
    "exchanges": ["vhost", "name"],
    "bindings": ["vhost", "source", "destination", "routing_key"],
}


def install(site: Site) -> None:
    site.conda_install(f"rabbitmq-server={site.spec['version']}")


def definitions(login: dict[str, str]) -> dict[str, list[dict[str, Any]]]:
    made: dict[str, list[dict[str, Any]]] = {kind: [] for kind in KEYS}

    def add(kind: str, **fields: object) -> None:
        made[kind].append(fields)

    def bind(vhost: str, source: str, queue: str, key: str) -> None:
        route = {"source": source, "destination": queue, "routing_key": key}
        add("bindings", vhost=vhost, destination_type="queue", arguments={}, **route)

    def policy(vhost: str, name: str, pattern: str, rule: dict[str, int]) -> None:
        fields = {"pattern": pattern, "apply-to": "queues", "definition": rule}
        add("policies", vhost=vhost, name=name, priority=3, **fields)

    for user, tags, vhosts, may_write in [
        (login["username"], ["administrator"], list(SERVICES), ".*"),
        ("odile", ["management"], ["staging"], ".*"),
        ("till", [], ["prod"], "^billing"),
        ("gauges", ["monitoring"], ["prod", "staging"], "^$"),
    ]:
        add("users", name=user, password=login["password"], tags=tags)
        for vhost in vhosts:
            rights = {"configure": may_write, "write": may_write, "read": ".*"}
            add("permissions", user=user, vhost=vhost, **rights)
    for vhost, services in SERVICES.items():
        add("vhosts", name=vhost)
        lasting = {"vhost": vhost, "durable": True, "auto_delete": False}
        for service in services.split():
            add("exchanges", name=service, type="topic", arguments={}, **lasting)
            for queue in (f"{service}.{event}" for event in EVENTS):
                add("queues", name=queue, arguments={}, **lasting)
                bind(vhost, service, queue, queue)
    bind("prod", "orders", "audit.sync", "orders.#")
    bind("staging", "orders", "mail.sync", "orders.*")
    policy("prod", "dlq-limit", r"\.dlq$", {"max-length": 5000})
    policy("staging", "one-day-ttl", ".*", {"message-ttl": 86_400_000})
    return made


def prepare(site: Site) -> Command:
    state = site.state
    (state / "rabbitmq.conf").write_text(CONFIG.format(port=site.port, state=state))
    (state / "plugins").write_text("[rabbitmq_management].\n")
    (state / "definitions.json").write_text(json.dumps(definitions(site.spec["login"])))
    site.variables = {
        "RABBITMQ_CONFIG_FILE": str(state / "rabbitmq.conf"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(state / "plugins"),
        "RABBITMQ_MNESIA_BASE": str(state / "data"),
        "RABBITMQ_LOG_BASE": str(state / "log"),
        "RABBITMQ_NODENAME": "rabbit@localhost",
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": ERLANG,
        "RABBITMQ_DIST_PORT": str(site.port + 200),
        "ERL_EPMD_PORT": str(site.port + 100),
        "ERL_EPMD_ADDRESS": "127.0.0.1",
    }
    return ["sh", "-c", SERVERS, "sh", site.prefix]


def log_in(client: Client, login: dict[str, str]) -> None:
    pair = f"{login['username']}:{login['password']}".encode()
    client.headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"


def api(site: Site, path: str, body: object = None) -> Any:
    client = Client(site.url + "/api/")
    log_in(client, site.spec["login"])
    return json.loads(client.request("POST" if body else "GET", path, body))


def depths(site: Site) -> dict[tuple[str, str], int | None]:
    return {(q["vhost"], q["name"]): q.get("messages") for q in api(site, "queues")}


def await_definitions(site: Site) -> None:
    """The server answers before it has loaded its users and queues."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with contextlib.suppress(
            RuntimeError, OSError, ValueError, TypeError, KeyError
        ):
            if DEPTHS.keys() <= depths(site).keys():
                return
        time.sleep(0.5)
    raise TimeoutError(f"the definitions were not loaded; see {site.log}")


def seed(site: Site) -> None:
    await_definitions(site)
    for (vhost, queue), depth in DEPTHS.items():
        for number in range(depth):
            message = {
                "routing_key": queue,
                "properties": {"delivery_mode": 2},
                "payload": json.dumps({"ticket": number}),
                "payload_encoding": "string",
            }
            api(site, f"exchanges/{vhost}/amq.default/publish", message)
    deadline = time.monotonic() + 60  # the pages' figures follow a little later
    while any(depth != DEPTHS.get(key, 0) for key, depth in depths(site).items()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the queues did not fill; see {site.log}")
        time.sleep(0.5)


def dump(site: Site) -> Iterator[str]:
    """The definitions, and the depth of each queue that holds messages."""
    exported = api(site, "definitions")
    for kind, keys in KEYS.items():
        yield from dumps.rows(kind, keys, exported[kind], {})
    for key, depth in depths(site).items():
        if depth:
            yield dumps.line("messages", ",".join(key), {"count": depth}, {})
