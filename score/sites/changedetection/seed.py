"""Fills a new data folder through the application's own store."""

# It is installed only in its own environment, where watches.py is beside this file.
# mypy: disable-error-code="import-not-found"
import base64
import hashlib
import os
import sys
from unittest.mock import patch

from changedetectionio.store import ChangeDetectionStore
from watches import FAILING, GROUPS, UNREAD, uuid_of, watches

FIRST_VISIT = 1_717_200_000
DAY = 86_400

password, version = sys.argv[1:]
os.mkdir("data")
store = ChangeDetectionStore(os.path.abspath("data"), False, version)
settings = store.data["settings"]
salt = os.urandom(32)
key = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 100_000)
settings["application"].update(
    password=base64.b64encode(salt + key).decode(), pager_size=15
)
# No watch falls due, so that nothing changes unless someone asks.
settings["requests"]["time_between_check"].update(weeks=5200, hours=None)

# The store draws its ids at random, and tasks must be able to name them.
for name in GROUPS:
    with patch("uuid.uuid4", return_value=uuid_of(name)):
        store.add_tag(name)
for number, planned in enumerate(watches()):
    with patch("uuid.uuid4", return_value=uuid_of(planned.title)):
        uuid = store.add_watch(planned.url, planned.group, {"title": planned.title})
    watch = store.data["watching"][uuid]
    for visit, text in enumerate(planned.texts):
        seen = FIRST_VISIT + visit * DAY + number * 600
        watch.save_history_blob(text, seen, hashlib.md5(text.encode()).hexdigest())
    watch.update(
        last_checked=seen,
        last_viewed=seen - DAY if planned.title in UNREAD else seen,
        last_error=FAILING.get(planned.title, False),
        previous_md5=hashlib.md5("".join(text.split()).encode()).hexdigest(),
        check_count=len(planned.texts),
    )
    if planned.group == "Jobs":  # settings that a careless edit would lose
        watch.update(ignore_text=["Updated today"], notification_muted=True)
    watch.commit()
store.commit()
os._exit(0)  # the store's threads never end
