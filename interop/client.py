"""Uses wma through the official Python SDK. `run` starts it, and judges what it prints."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth


async def main(era: str, first: str, *rest: str) -> None:
    mode = "legacy" if era == "older" else "auto"
    if first.startswith("http://"):
        client = Client(first, mode=mode, auth=BearerAuth(os.environ["WMA_TOKEN"]))
    else:
        env = dict(os.environ)
        server = StdioServerParameters(command=first, args=list(rest), env=env)
        client = Client(server, mode=mode)
    async with client:
        page = (await client.call_tool("list_items", {})).structured_content
        later = await client.call_tool("list_items", {"cursor": page["next_cursor"]})
        summary = await client.read_resource("wma://site/summary")
        prompt = await client.get_prompt("ask_site", {"question": "Which?"})
        resources = (await client.list_resources()).resources
        seen = {
            "version": client.protocol_version,
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "pages": [page["data"], later.structured_content["data"]],
            "refusal": (await client.call_tool("list_items", {"unknown": 1})).is_error,
            "resources": [str(resource.uri) for resource in resources],
            "summary": json.loads(summary.contents[0].text)["id"],
            "prompt": prompt.messages[0].content.text.splitlines()[-1],
        }
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
