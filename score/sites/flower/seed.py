"""Replays events.json into the state that Flower loads when it starts."""

import json
import shelve
from pathlib import Path

from flower.events import EventsState  # type: ignore

state = EventsState()
for event in json.loads(Path("events.json").read_text()):
    state.event(event)
with shelve.open("flower") as saved:
    saved["events"] = state
    saved["counter"] = dict(state.counter)
