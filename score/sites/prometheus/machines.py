"""Serves each record's metrics at its slug. They never change, and a few targets are down."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

RECORDS = {f"/{r['slug']}": r for r in json.loads(Path("records.json").read_text())}
METRICS = """\
# TYPE machine_info gauge
machine_info{{serial="{serial}",finish="{finish}"}} 1
# TYPE machine_wear_microns gauge
machine_wear_microns {wear}
# TYPE machine_repairs_total counter
machine_repairs_total {repairs}
"""


class Machines(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        record = RECORDS.get(self.path)
        if record is None:
            return self.send_error(404)
        if record["number"] % 8 == 0:
            return self.send_error(503 if record["number"] % 16 else 403)
        draw = Random(record["serial"])
        figures = {"wear": draw.randint(100, 999), "repairs": draw.randint(3, 60)}
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write(METRICS.format(**record, **figures).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Machines).serve_forever()
