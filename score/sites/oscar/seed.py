"""Creates the shop's tables, and fills them through Oscar's own models."""

import json
from pathlib import Path

import django
from django.core.management import call_command
from django.test.utils import override_settings
from oscar.core.loading import get_model

django.setup()
# Making the tables directly is far quicker than replaying their history.
labels = (config.label for config in django.apps.apps.get_app_configs())
with override_settings(MIGRATION_MODULES=dict.fromkeys(labels)):
    call_command("migrate", run_syncdb=True)

Category = get_model("catalogue", "Category")
kind = get_model("catalogue", "ProductClass").objects.create(name="Antique")
partner = get_model("partner", "Partner").objects.create(name="Workshop")
for record in json.loads(Path("records.json").read_text()):
    name = record["category"].title()
    product = get_model("catalogue", "Product").objects.create(
        product_class=kind,
        title=record["title"],
        description=record["note"],
        upc=record["serial"],
    )
    product.categories.add(
        Category.objects.filter(name=name).first() or Category.add_root(name=name)
    )
    product.stockrecords.create(
        partner=partner,
        partner_sku=record["slug"],
        price=10 + record["number"] * 37 % 90,
        num_in_stock=record["number"] % 9,
    )
call_command("rebuild_index", interactive=False)
