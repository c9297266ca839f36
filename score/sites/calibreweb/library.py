"""Writes a Calibre library with a book per record, as far as Calibre-Web reads one."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from common import Record

UUID = "5f0c6c1e-7a55-4b0e-9d3a-2c1b8e4f7a10"
# An author who is named more often gets more books.
AUTHORS = (
    *("Odile Ferrand", "Tamsin Roake", "Bertil Agren", "Yusuf Demirci", "Marit Sool"),
    *("Ignace Wouters", "Tamsin Roake", "Rhoswen Pryce", "Noor Halabi", "Tamsin Roake"),
    "Emeka Obuya",
)
AUTHORS_OF_ONE_BOOK = {37: "Ilse Varga"}
GENRES = ("Mystery", "History", "Poetry", "Travel", "Fantasy", "Cooking", "Biography")
PUBLISHERS = ("Anvil Books", "Kiln & Quill", "Orrowick Press")
# The books of each series, in reading order.
SERIES = {"The Salt Cycle": (41, 8, 63, 27), "Bench Notes": (15, 52, 33)}

NAMED = "name text collate nocase unique, sort text"
TABLES = {
    "library_id": "uuid text",
    "books": """title text collate nocase, sort text collate nocase, author_sort text,
        timestamp timestamp, pubdate timestamp, last_modified timestamp, series_index real,
        path text, uuid text, has_cover bool default 0, isbn text default '',
        flags integer default 1""",
    "authors": f"{NAMED}, link text default ''",
    "series": NAMED,
    "publishers": NAMED,
    "tags": "name text collate nocase unique",
    "ratings": "rating integer unique",
    "languages": "lang_code text unique",
    "comments": "book integer unique, text text",
    "identifiers": "book integer, type text, val text",
    "data": "book integer, format text, uncompressed_size integer, name text",
    "metadata_dirtied": "book integer unique",
    "custom_columns": """label text, name text, datatype text, display text, editable bool,
        is_multiple bool, normalized bool, mark_for_delete bool""",
}
LINK_COLUMNS = {
    "authors": "author",
    "series": "series",
    "publishers": "publisher",
    "tags": "tag",
    "ratings": "rating",
    "languages": "lang_code",
}


def insert(db: sqlite3.Connection, table: str, **fields: object) -> int | None:
    marks = ", ".join("?" * len(fields))
    statement = f"insert into {table} ({', '.join(fields)}) values ({marks})"
    return db.execute(statement, list(fields.values())).lastrowid


def link(db: sqlite3.Connection, book: int, table: str, **fields: object) -> None:
    """Give a book an author, a tag or the like, which is made if it is new."""
    column, value = next(iter(fields.items()))
    found = db.execute(f"select id from {table} where {column} = ?", [value]).fetchone()
    key = found[0] if found else insert(db, table, **fields)
    insert(db, f"books_{table}_link", book=book, **{LINK_COLUMNS[table]: key})


def add_book(db: sqlite3.Connection, folder: Path, record: Record) -> None:
    book, title = record.number, record.title
    author = AUTHORS_OF_ONE_BOOK.get(book, AUTHORS[book % len(AUTHORS)])
    author_sort = ", ".join(reversed(author.split()))
    path, file = f"{author}/{title} ({book})", f"{title} - {author}"
    (folder / path).mkdir(parents=True)
    size = (folder / path / f"{file}.txt").write_bytes(record.note.encode())
    added = f"{date(2024, 1, 1) + timedelta(days=book)} 09:00:00.000000"
    place = 1
    for series, books in SERIES.items():
        if book in books:
            place = books.index(book) + 1
            link(db, book, "series", name=series, sort=series)
    insert(
        db,
        "books",
        id=book,
        title=title,
        sort=title,
        author_sort=author_sort,
        timestamp=added,
        last_modified=added,
        pubdate=f"{1930 + book}-03-14 00:00:00.000000",
        series_index=place,
        path=path,
        uuid=str(record.uuid),
    )
    publisher = PUBLISHERS[book % len(PUBLISHERS)]
    link(db, book, "authors", name=author, sort=author_sort)
    link(db, book, "publishers", name=publisher, sort=publisher)
    link(db, book, "tags", name=GENRES[book % len(GENRES)])
    link(db, book, "ratings", rating=10 - 2 * (book % 4))  # half stars
    link(db, book, "languages", lang_code="eng" if book % 10 else "deu")
    insert(db, "comments", book=book, text=f"<p>{record.note}</p>")
    insert(db, "identifiers", book=book, type="isbn", val=f"978000{record.serial[2:]}")
    insert(db, "data", book=book, format="TXT", uncompressed_size=size, name=file)


def write(folder: Path, records: list[Record]) -> None:
    folder.mkdir()
    with closing(sqlite3.connect(folder / "metadata.db")) as db, db:
        for table, columns in TABLES.items():
            db.execute(f"create table {table} (id integer primary key, {columns})")
        for table, column in LINK_COLUMNS.items():
            pair = f"book integer, {column} integer, primary key (book, {column})"
            db.execute(f"create table books_{table}_link ({pair})")
        insert(db, "library_id", uuid=UUID)
        for record in records:
            add_book(db, folder, record)
