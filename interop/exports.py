"""Give wma's OpenAPI exports to an independent validator."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from openapi_spec_validator import OpenAPIV31SpecValidator

ROOT = Path(__file__).resolve().parent.parent
ORIGIN = "https://shop.example"


def are_valid(wma: Path) -> bool:
    adapters = sorted((ROOT / "specs").glob("*.wma.json"))
    specs = [json.loads(path.read_text()) for path in adapters]
    outcomes = []
    for spec in [*specs, every_kind_of_tool()]:
        document = exported(wma.resolve(), spec)
        errors = [e.message for e in OpenAPIV31SpecValidator(document).iter_errors()]
        outcomes.append(bool(document["paths"]) and not errors)
        paths = len(document["paths"])
        print(f"OpenAPI export of {spec['id']}, {paths} paths: {errors or 'ok'}")
    return all(outcomes)


def every_kind_of_tool() -> dict[str, Any]:
    """The tools of the table of cases, which gives only what differs from a plain read."""
    table = (ROOT / "fixtures/exports/cases.json").read_text()
    tools = [
        {"description": "A tool.", "enabled": True, "effect": "read"}
        | tool
        | {"request": {"method": "GET", "origin": ORIGIN} | tool["request"]}
        | {"result": {"format": "json", "shape": "rows"} | tool.get("result", {})}
        | {"proof": {"verdict": "observed"}}
        for tool in json.loads(table.replace("ORIGIN", ORIGIN))["tools"]
    ]
    return {"format_version": 1, "id": "cases", "entry": ORIGIN, "tools": tools}


def exported(wma: Path, spec: dict[str, Any]) -> Any:
    names = [tool["name"] for tool in spec["tools"]]
    commands = [
        ["enable", "site.json", *names],
        ["export", "site.json", "--format", "openapi", "--out", "api.json"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "site.json").write_text(json.dumps(spec))
        for command in commands:
            subprocess.run(
                [wma, *command], cwd=folder, stdout=subprocess.DEVNULL, check=True
            )
        return json.loads(Path(folder, "api.json").read_text())
