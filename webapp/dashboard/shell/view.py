"""What every view has, and how a view shows state in a widget without hearing its own echo."""

from collections.abc import Callable
from typing import Any, Protocol

import panel as pn
from panel.viewable import Viewable


class View(Protocol):
    @property
    def panel(self) -> Viewable: ...

    def refresh(self) -> None:
        """Bring the view up to date with the state. Called only while it is in view."""


class Bound:
    """A widget whose value belongs to someone else: the user asks, and the owner answers."""

    def __init__(self, widget: Any, on_user_change: Callable[[Any], object]) -> None:
        self.widget = widget
        self._showing = False
        self._shown: Any = widget.value
        widget.param.watch(lambda event: self._showing or on_user_change(event.new), "value")

    def show(self, value: Any, *, force: bool = False, **parameters: Any) -> None:
        """Sets the value only when the owner's changes, so a request on its way is not undone."""
        if force or value != self._shown:
            parameters["value"] = self._shown = value
        self._showing = True
        try:
            update(self.widget, **parameters)
        finally:
            self._showing = False


def button(label: str, action: Callable[[], object], **options: Any) -> pn.widgets.Button:
    return pn.widgets.Button(label=label, on_click=lambda _: action(), **options)


def on_enter(action: Callable[[], object], *fields: pn.widgets.TextInput) -> None:
    for field in fields:
        field.param.watch(lambda _: action(), "enter_pressed")


def update(component: Any, **parameters: Any) -> None:
    """Set a Panel component's parameters, at no cost where they are already so."""
    changes = {key: value for key, value in parameters.items() if getattr(component, key) != value}
    if changes:
        component.param.update(**changes)
