"""The watches, with the texts that each has seen, and a server of the pages that they watch.

The server is the application's proxy, so no watch reaches another host, whatever its address.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from uuid import NAMESPACE_OID, UUID, uuid5

MAKERS = ("Arlo", "Brisa", "Corvid", "Velto")
GOODS = ("kettle", "rain shell", "road bike", "saw", "tripod")
FIRMS = ("Acme", "Bellwether", "Cinder", "Dovetail", "Esker", "Fathom", "Gantry")
PROGRAMS = ("Hedgelog", "Inkcap", "Jackdaw", "Kelp", "Loam", "Marl", "Otterdb")
OFFICES = ("Allotments", "Bins", "Cycling", "Drains", "Fairs", "Harbour")
# Each group's titles, and the text of a page, in which {n} changes from visit to visit.
GROUPS = {
    "Council": ([f"{o} notices" for o in OFFICES], "Notice {n} is open for comment"),
    "Jobs": ([f"{f} careers" for f in FIRMS], "Newest opening: number {n}"),
    "Prices": ([f"{m} {g}" for m, g in product(MAKERS, GOODS)], "Price: EUR {n}.50"),
    "Releases": ([f"{p} changelog" for p in PROGRAMS], "Latest version: 3.{n}"),
}
FAILING = {
    "Bins notices": "Error - 404 (Page not found) received",
    "Cinder careers": "Error - 403 (Access denied) received",
}
UNREAD = (
    "Fairs notices",
    "Esker careers",
    "Inkcap changelog",
    "Kelp changelog",
    "Loam changelog",
    "Otterdb changelog",
    "Brisa saw",
)
NOT_YET_WATCHED = {"http://prices.test/dunmore-lathe": "Price: EUR 940.00"}


def uuid_of(title: str) -> UUID:
    return uuid5(NAMESPACE_OID, title)


@dataclass
class Watch:
    title: str
    group: str
    url: str
    texts: list[str]  # oldest first


def watches() -> Iterator[Watch]:
    number = 0
    for group, (titles, text) in GROUPS.items():
        for title in titles:
            number += 1
            url = f"http://{group}.test/{title.replace(' ', '-')}".lower()
            figures = [100 + 17 * number + 4 * visit for visit in range(3)]
            texts = [f"{title}\n{text.format(n=n)}" for n in figures]
            yield Watch(title, group, url, texts)


class Pages(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        pages = {w.url: w.texts[-1] for w in watches() if w.title not in FAILING}
        text = (pages | NOT_YET_WATCHED).get(self.path)
        if text is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Pages).serve_forever()
