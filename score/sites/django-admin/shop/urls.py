from django.contrib import admin
from django.urls import path

from .models import Item, Reminder

admin.site.site_url = None
admin.site.register(
    Item,
    list_display=["title", "category", "town"],
    list_filter=["category", "town"],
    search_fields=["title", "note"],
    ordering=["id"],
    list_per_page=20,
)
admin.site.register(
    Reminder, list_display=["message", "item"], autocomplete_fields=["item"]
)

urlpatterns = [path("admin/", admin.site.urls)]
