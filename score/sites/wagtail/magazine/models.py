# Wagtail and Django are installed only in the application's own environment.
# mypy: disable-error-code="import-not-found", allow-subclassing-any
from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.snippets.models import register_snippet


class Author(models.Model):
    name = models.CharField(max_length=80)
    town = models.CharField(max_length=80, blank=True)

    def __str__(self) -> str:
        return str(self.name)


register_snippet(Author)


class Section(Page):
    intro = models.TextField(blank=True)

    template = "page.html"
    content_panels = (*Page.content_panels, "intro")


class Article(Page):
    date = models.DateField()
    author = models.ForeignKey(Author, models.SET_NULL, null=True, blank=True)
    intro = models.CharField(max_length=200)
    body = RichTextField(blank=True)

    template = "page.html"
    content_panels = (*Page.content_panels, "date", "author", "intro", "body")
