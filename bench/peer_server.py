"""The MCP server that one would write by hand for the site of origin.py."""

import logging
import sys
from typing import Any
from urllib.parse import urljoin

import httpx
import lxml.html
from lxml.etree import XPath
from mcp.server import MCPServer

Row = dict[str, Any]

ITEMS = XPath('//ul[@class="items"]/li')
NUMBER = XPath('string(.//span[@class="number"])')
TITLE = XPath('.//a[@class="title"]')
TOWN = XPath('string(.//span[@class="town"])')

server = MCPServer("items")
client = httpx.AsyncClient(base_url=sys.argv[1], trust_env=False)
logging.disable(logging.INFO)


@server.tool()
async def search_json(query: str) -> dict[str, list[Row]]:
    """Searches items."""
    answer = await client.get("/items.json", params={"q": query})
    rows = answer.raise_for_status().json()["items"]
    names = ["id", "title", "town", "url"]
    return {"data": [{name: row[name] for name in names} for row in rows]}


@server.tool()
async def search_html(query: str) -> dict[str, list[Row]]:
    """Searches items."""
    answer = await client.get("/items.html", params={"q": query})
    base, rows = str(answer.raise_for_status().url), []
    for item in ITEMS(lxml.html.fromstring(answer.text)):
        link = TITLE(item)[0]
        rows.append(
            {
                "id": int(NUMBER(item)),
                "title": link.text_content(),
                "town": str(TOWN(item)),
                "url": urljoin(base, link.get("href")),
            }
        )
    return {"data": rows}


server.run()
