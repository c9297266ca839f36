"""The Wagtail project."""
