"""Counts a task's listing in the application's own answers, to check what tasks.json says."""

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.error import HTTPError

from common import MATERIALS, OBJECTS

Request = dict[str, Any]

RECORD = rf"(?i)({'|'.join(MATERIALS)})[ _-]({'|'.join(OBJECTS)})"
PAGES = 50


def rows_in(text: str, listing: dict[str, Any]) -> list[str]:
    """A name for each row, in order and once: by default, the records that `text` names."""
    matches = re.finditer(listing.get("each", RECORD), text)
    names = (" ".join(match.groups() or [match[0]]).lower() for match in matches)
    return list(dict.fromkeys(names))


def all_rows(
    fetch: Callable[[Request], str], request: Request, listing: dict[str, Any]
) -> list[str]:
    """Ask for `$n` = 1, 2, …, or for offsets `step` apart, until a page is short of new rows."""
    template = json.dumps(request)
    rows: list[str] = []
    size = 0
    for page in range(PAGES if "$n" in template else 1):
        n = page * request["step"] if "step" in request else page + 1
        try:
            text = fetch(json.loads(template.replace("$n", str(n))))
        except HTTPError as error:
            if page and error.code in (404, 500):  # how some say "no such page"
                break
            raise
        new = [row for row in rows_in(text, listing) if row not in rows]
        rows += new
        size = size or len(new)
        if not new or len(new) < size:
            break
    return rows


def count_faults(fetch: Callable[[Request], str], task: dict[str, Any]) -> list[str]:
    if task["kind"] != "detail" and not task.get("listings"):
        return ["it has no listings"]
    faults = []
    for listing in task.get("listings", []):
        rows = all_rows(fetch, task["reference"] | listing.get("read", {}), listing)
        if len(rows) != listing["count"]:
            faults.append(f"{len(rows)} {listing['of']}, not {listing['count']}")
        if "skipped" in listing:
            skipped, page = listing["skipped"], fetch(task["reference"])
            if rows_in(page, listing)[:1] != rows[skipped : skipped + 1]:
                faults.append(f"its page does not follow {skipped} {listing['of']}")
    return faults
