"""Runs SABnzbd with no way to another host: it has self-tests that no setting turns off."""

import runpy
import sys
from typing import Any

LOOPBACK = (None, "127.0.0.1", "localhost", "::1")


def keep_to_loopback(event: str, args: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto"):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if host not in LOOPBACK:
        raise OSError(f"{host} is another host")


if __name__ == "__main__":
    sys.addaudithook(keep_to_loopback)
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
