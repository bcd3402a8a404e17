"""Widgets as the views use them."""

from collections.abc import Callable

import ipywidgets as widgets


def row(kind: str, *children: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(children).add_class(f"nba-{kind}")


def column(kind: str, *children: widgets.Widget) -> widgets.VBox:
    return widgets.VBox(children).add_class(f"nba-{kind}")


def button(label: str, act: Callable[[], None], **traits: str) -> widgets.Button:
    made = widgets.Button(description=label, **traits)
    made.on_click(lambda _: act())
    return made


def entry(placeholder: str, submit: Callable[[], None]) -> widgets.Text:
    """A line of text that Enter submits."""
    made = widgets.Text(placeholder=placeholder)
    made.on_msg(lambda _, content, buffers: submit() if content.get("event") == "submit" else None)
    return made


def close_all(widget: widgets.Widget) -> None:
    """The kernel keeps every widget, and its layout and style, until each is closed."""
    parts = (getattr(widget, "layout", None), getattr(widget, "style", None))
    for part in (*getattr(widget, "children", ()), *filter(None, parts)):
        close_all(part)
    widget.close()
