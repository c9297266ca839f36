"""Edits of a tool's request template. Each returns a new value, and changes nothing it is given."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlencode

from mcp_stdio import Json

PLACEHOLDER = re.compile(r"\{\{([\w.-]+)\}\}")
IDLE_KEY = "zqx"  # a query key that no application reads


def slot(name: str) -> str:
    return "{{" + name + "}}"


def uses(template: object, name: str) -> bool:
    return slot(name) in json.dumps(template)


def plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def mapped(template: Any, change: Callable[[str], object]) -> Any:
    """The template with each of its strings changed."""
    if isinstance(template, dict):
        return {key: mapped(value, change) for key, value in template.items()}
    if isinstance(template, list):
        return [mapped(item, change) for item in template]
    return change(template) if isinstance(template, str) else template


def omit(members: Json, *keys: str) -> Json:
    return {key: value for key, value in members.items() if key not in keys}


def renamed(request: Json, names: dict[str, str]) -> Json:
    def change(text: str) -> str:
        return PLACEHOLDER.sub(lambda m: slot(names.get(m[1], m[1])), text)

    return dict(mapped(request, change))


def frozen(request: Json, name: str, value: object) -> Json:
    """The request with a constant in place of a placeholder."""

    def change(text: str) -> object:
        return value if text == slot(name) else text.replace(slot(name), plain(value))

    path = request["path"].replace(slot(name), quote(plain(value)))
    return dict(mapped(request, change)) | {"path": path}


def dropped(template: Any, name: str) -> Any:
    """Without the members and items that hold this placeholder and no other."""

    def stays(value: object) -> bool:
        return not isinstance(value, str) or PLACEHOLDER.findall(value) != [name]

    if isinstance(template, dict):
        return {
            key: dropped(value, name)
            for key, value in template.items()
            if stays(key) and (stays(value) or key == "path" and "origin" in template)
        }
    if isinstance(template, list):
        return [dropped(item, name) for item in template if stays(item)]
    return template


def with_query(request: Json, members: Json) -> Json:
    return request | {"query": request.get("query", {}) | members}


def idle(request: Json, name: str, otherwise: object) -> Json:
    """The value goes to a key that does nothing. A place that needs one gets `otherwise`."""
    rest = frozen(dropped(request, name), name, otherwise)
    return with_query(rest, {IDLE_KEY: slot(name)})


def sent(param: Json, value: object) -> object:
    """What the site gets for an argument."""
    return param.get("wire", {}).get(plain(value), value)


def address(tool: Json, arguments: Json) -> str:
    """The path and query of a call's first page."""
    request = tool["request"]
    values = {"cursor": tool.get("paging", {}).get("first")}
    for name, param in tool.get("params", {}).items():
        values[name] = sent(param, arguments.get(name, param.get("default")))
    for name, value in values.items():
        if value is None:
            request, value = dropped(request, name), ""
        request = frozen(request, name, value)
    query = urlencode(request.get("query", {}), doseq=True)
    return f"{request['path']}?{query}".rstrip("?")
