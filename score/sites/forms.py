"""What a browser would send for each form of a page, if nothing were touched."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

NOT_SENT = ("submit", "button", "image", "reset", "file")


@dataclass
class Form:
    names: set[str] = field(default_factory=set)
    values: dict[str, list[str]] = field(default_factory=dict)


class Forms(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.forms: list[Form] = []
        self.form = Form()  # takes the controls that are outside any form
        self.textarea = ""
        self.select = ""
        self.multiple = False
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        values = self.form.values
        if tag == "form":
            self.form = Form()
            self.forms.append(self.form)
        elif tag == "option" and self.select:
            value = given.get("value", "")
            if self.multiple and "selected" in given:
                values.setdefault(self.select, []).append(value)
            elif not self.multiple and (
                "selected" in given or self.select not in values
            ):
                values[self.select] = [value]
        elif (name := given.get("name")) and "disabled" not in given:
            self.form.names.add(name)
            if tag == "select":
                self.select, self.multiple = name, "multiple" in given
            elif tag == "textarea":
                self.textarea, values[name] = name, [""]
            elif tag == "input" and given.get("type") in ("checkbox", "radio"):
                if "checked" in given:
                    values.setdefault(name, []).append(given.get("value", "on"))
            elif tag == "input" and given.get("type") not in NOT_SENT:
                values.setdefault(name, []).append(given.get("value", ""))

    def handle_data(self, data: str) -> None:
        if self.textarea:
            text = self.form.values[self.textarea]
            text[0] += data if text[0] else data.removeprefix("\r").removeprefix("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self.form = Form()
        elif tag == "select":
            self.select = ""
        elif tag == "textarea":
            self.textarea = ""
