"""An application's content as lines, one for each record.

A line is the record's name and its fields, with tabs between: `tags[3]	id=3	name='Poetry'`.
What a recipe leaves out is a mapping from a pattern to the reason why it is not content.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

LeftOut = Mapping[str, str]

DJANGO: LeftOut = {
    "django_session": "sessions",
    "auth_user.last_login": "the time of the last login",
}
TABLES = """
select name from pragma_table_list
where schema = 'main' and type = 'table' and name not like 'sqlite_%' order by name
"""
LONGEST_FILE_SHOWN = 4000


def is_left_out(name: str, left_out: LeftOut) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in left_out)


def opened(value: object) -> object:
    """Bytes as text, or else as a digest; text that holds a JSON object as that object."""
    if isinstance(value, bytes):
        try:
            return opened(value.decode())
        except UnicodeDecodeError:
            return digest(value)
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except ValueError:
            pass
    return value


def digest(content: bytes) -> str:
    return f"{len(content)} bytes, {hashlib.sha256(content).hexdigest()[:16]}"


def flattened(name: str, value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from flattened(f"{name}.{key}", value[key])
    else:
        yield name, value


def line(
    kind: str, key: object, fields: Mapping[str, object], left_out: LeftOut
) -> str:
    """One record. Nested fields get dotted names, and `kind.field` patterns leave fields out."""
    cells = [
        f"{name}={value!r}"
        for field, whole in fields.items()
        for name, value in flattened(field, opened(whole))
        if not is_left_out(f"{kind}.{name}", left_out)
    ]
    parts = [f"{kind}[{key}]", *cells]
    return "\t".join(" ".join(part.replace("\t", " ").splitlines()) for part in parts)


def rows(
    table: str,
    keys: list[str],
    found: Iterable[Mapping[str, object]],
    left_out: LeftOut,
) -> Iterator[str]:
    """A table's rows, named by their keys. A `table:key` pattern leaves rows out."""
    for row in found:
        key = ",".join(str(opened(row[column])) for column in keys)
        if not is_left_out(f"{table}:{key}", left_out):
            yield line(table, key, row, left_out)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    address = f"{path.as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True, timeout=30)) as db:
        db.row_factory = sqlite3.Row
        db.text_factory = lambda text: text.decode(errors="backslashreplace")
        db.execute("begin")  # all tables as they were at one moment
        yield db


def sqlite(path: Path, left_out: LeftOut) -> Iterator[str]:
    """Every ordinary table. Full-text indexes are virtual tables, and hold only copies."""
    with reading(path) as db:
        for (table,) in db.execute(TABLES).fetchall():
            if is_left_out(table, left_out):
                continue
            primary = "select name from pragma_table_info(?) where pk order by pk"
            keys = [name for (name,) in db.execute(primary, [table])]
            columns = "*" if keys else "rowid, *"
            found = db.execute(f'select {columns} from "{table}"')
            yield from rows(table, keys or ["rowid"], map(dict, found), left_out)


def files(root: Path, left_out: LeftOut) -> Iterator[str]:
    """Every file under `root`: its fields if it is JSON, its text if short, or a digest."""
    for path in sorted(root.rglob("*")):
        name = str(path.relative_to(root))
        if is_left_out(name, left_out) or not path.is_file():
            continue
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            continue  # a temporary file, since renamed
        value = opened(content)
        if not isinstance(value, dict):
            short = len(content) <= LONGEST_FILE_SHOWN
            value = {"content": value if short else digest(content)}
        yield line("file", name, value, left_out)
