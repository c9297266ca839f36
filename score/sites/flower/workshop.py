"""The Celery application that the workers run. They stay idle: nothing sends them work."""

import os

from celery import Celery  # type: ignore

NAMES = (
    "billing.send_invoice",
    "catalogue.render_photos",
    "catalogue.print_label",
    "customers.send_reminder",
)

app = Celery("workshop", broker=os.environ["BROKER"])
app.conf.worker_send_task_events = True


def idle(*args: object, **kwargs: object) -> None:
    pass


for name in NAMES:
    app.task(name=name)(idle)
