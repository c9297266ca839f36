"""The stock room's models and views. Run it with `fill USER PASSWORD`, then `serve PORT`."""

# These are installed only in the application's own environment.
# mypy: disable-error-code="import-not-found", allow-subclassing-any
import json
import secrets
import sys
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

from flask import Flask
from flask_appbuilder import AppBuilder, Model, ModelView
from flask_appbuilder.models.sqla.base import SQLA
from flask_appbuilder.models.sqla.interface import SQLAInterface
from sqlalchemy import Column, Date, ForeignKey, Integer, String
from sqlalchemy.orm import relationship

FIRMS = "Anvil Bellwether Cinder Dovetail Esker Fathom Gantry Harrow Inkcap Jackdaw"
PIECES = ("hinge", "spring", "dial", "bracket")
STATUSES = ("delivered", "shipped", "open", "returned")
ORDERS = 160


class Supplier(Model):
    __tablename__ = "supplier"
    id = Column(Integer, primary_key=True)
    name = Column(String(80), unique=True, nullable=False)
    town = Column(String(80))
    phone = Column(String(20))

    def __repr__(self) -> str:
        return str(self.name)


class Part(Model):
    __tablename__ = "part"
    id = Column(Integer, primary_key=True)
    name = Column(String(80), unique=True, nullable=False)
    trade = Column(String(20))
    stock = Column(Integer)
    serial = Column(String(20))
    shelf = Column(String(20))
    supplier_id = Column(Integer, ForeignKey("supplier.id"), nullable=False)
    supplier = relationship("Supplier")

    def __repr__(self) -> str:
        return str(self.name)


class Purchase(Model):
    __tablename__ = "purchase"
    id = Column(Integer, primary_key=True)
    number = Column(String(20), unique=True, nullable=False)
    placed = Column(Date)
    quantity = Column(Integer)
    status = Column(String(20))
    part_id = Column(Integer, ForeignKey("part.id"), nullable=False)
    part = relationship("Part")

    def __repr__(self) -> str:
        return str(self.number)


def add_view(model: Any, name: str, columns: str) -> None:
    settings = {
        "datamodel": SQLAInterface(model),
        "route_base": f"/{name.lower()}",
        "list_columns": columns.split(),
        "base_order": ("id", "asc"),
    }
    builder.add_view(type(name, (ModelView,), settings), name)


def fill(user: str, password: str) -> None:
    role = builder.sm.find_role("Admin")
    builder.sm.add_user(user, "Front", "Desk", "desk@example.test", role, password)
    draw = Random("appbuilder")
    records = json.loads(Path("records.json").read_text())
    suppliers = [
        Supplier(
            name=f"{firm} Supply",
            town=draw.choice(records)["town"],
            phone=f"555-{draw.randint(1000, 9999)}",
        )
        for firm in FIRMS.split()
    ]
    parts = [
        Part(
            name=f"{record['title']} {draw.choice(PIECES)}",
            trade=record["category"],
            stock=stock,
            serial=record["serial"],
            shelf=f"{draw.choice('KLMNP')}{draw.randint(100, 999)}",
            supplier=draw.choice(suppliers),
        )
        for record, stock in zip(records, draw.sample(range(900), len(records)))
    ]
    orders = [
        Purchase(
            number=f"PO{number}",
            placed=date(2024, 1, 1) + timedelta(days=2 * place),
            quantity=draw.randint(10, 990),
            status=draw.choices(STATUSES, [55, 20, 15, 10])[0],
            part=draw.choice(parts),
        )
        for place, number in enumerate(draw.sample(range(10**4, 10**5), ORDERS))
    ]
    for rows in (suppliers, parts, orders):
        db.session.add_all(rows)
        db.session.commit()


app = Flask(__name__)
app.config.update(
    APP_NAME="Stock room",
    SECRET_KEY=secrets.token_hex(),
    SQLALCHEMY_DATABASE_URI=f"sqlite:///{Path('stock.db').resolve()}",
)
with app.app_context():
    db = SQLA(app)
    builder = AppBuilder(app, db.session)
    Model.metadata.create_all(db.engine)
    add_view(Part, "Parts", "name trade stock supplier")
    add_view(Supplier, "Suppliers", "name town")
    add_view(Purchase, "Orders", "number placed part quantity status")
    if sys.argv[1] == "fill":
        fill(*sys.argv[2:])
if sys.argv[1] == "serve":
    app.run("127.0.0.1", int(sys.argv[2]))
