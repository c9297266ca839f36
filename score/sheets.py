"""What a judge of junk sees of an application: its tools as they are listed, and one result each."""

from __future__ import annotations

import json
from pathlib import Path

from listings import compact, read
from mcp_stdio import Json, Server

LONGEST_RESULT = 1500


def example_arguments(tool: Json) -> Json:
    schema = tool["inputSchema"]
    params = {name: schema["properties"][name] for name in schema.get("required", [])}
    known = {name: p.get("examples") or p.get("enum") for name, p in params.items()}
    return {name: values[0] for name, values in known.items() if values}


def write_sheet(server: Server, tools: list[Json], path: Path) -> None:
    def entry(tool: Json) -> Json:
        arguments = example_arguments(tool)
        reading = read(server, tool["name"], arguments, most=1)
        result = reading.error or compact(reading.results[0])
        listed = {key: tool.get(key) for key in ("name", "description", "inputSchema")}
        return {
            "tool": listed,
            "arguments": arguments,
            "result": result[:LONGEST_RESULT],
        }

    path.parent.mkdir(parents=True, exist_ok=True)
    lines = ",\n".join(json.dumps(entry(tool), ensure_ascii=False) for tool in tools)
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
