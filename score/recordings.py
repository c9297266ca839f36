"""Where the corpus keeps its recordings. Their pages are not ours, so that is outside the project."""

from __future__ import annotations

import os
from pathlib import Path


def folder() -> Path:
    return Path(os.environ.get("WMA_CORPUS_DIR") or Path.home() / ".cache/wma-corpus")


def recording_of(name: str) -> Path:
    return folder() / f"{name}.json"
