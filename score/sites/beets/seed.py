"""Fills a new library through beets' own models. The tracks have tags and no sound."""

# It is installed only in its own environment.
# mypy: disable-error-code="import-not-found"
import json
from itertools import product
from pathlib import Path
from random import Random

from beets.library import Item, Library

ARTISTS = (
    *("The Tin Herons", "Marit Sool", "Gantry Choir", "Noor Halabi"),
    *("Low Bellwether", "Emeka Obuya", "Kelp Radio", "Rhoswen Pryce"),
)
SEASONS = ("Winter", "Harvest", "Midnight", "Northern", "Paper", "Silent")
PLACES = ("Ferries", "Orchards", "Signals", "Stairways")
FORMS = ("waltz", "lament")

draw = Random("beets")
records = json.loads(Path("records.json").read_text())
songs = [(f"{r['title']} {form}", r) for r, form in product(records, FORMS)]
albums = [" ".join(words) for words in product(SEASONS, PLACES)]
draw.shuffle(songs)
draw.shuffle(albums)
music = Path("music").resolve()
music.mkdir()
library = Library("library.db", str(music))
for number, album in enumerate(albums):
    artist = ARTISTS[number % len(ARTISTS)]
    year, size = draw.randint(1968, 2022), draw.randint(4, 10)
    items = []
    for track in range(1, size + 1):
        title, record = songs.pop()
        kind = draw.choice(["MP3", "MP3", "FLAC", "AAC"])
        path = music / f"{title}.{kind.lower()}"
        path.touch()
        kilobits = draw.randint(700, 1100) if kind == "FLAC" else draw.randint(128, 320)
        items.append(
            Item(
                path=bytes(path),
                title=title,
                artist=artist,
                albumartist=artist,
                album=album,
                year=year,
                track=track,
                tracktotal=size,
                format=kind,
                bitrate=kilobits * 1000,
                length=draw.randint(95, 420),
                lyrics=record["note"],
                comments=f"Master tape T{draw.randrange(10**4, 10**5)}",
            )
        )
    library.add_album(items)
