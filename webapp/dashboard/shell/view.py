"""What every view has, and how a view shows state in a widget without hearing its own echo."""

from collections.abc import Callable
from typing import Any, Protocol

import panel as pn
from panel.viewable import Viewable


class View(Protocol):
    """A bar or a tab, which shows part of the dashboard's state."""

    @property
    def panel(self) -> Viewable:
        """The Panel component that goes into the layout."""
        ...

    def refresh(self) -> None:
        """Brings the view up to date with the state.

        It is called only while the view is visible.
        """


class Bound:
    """A widget that shows the state's value, and calls back only when the user changes it."""

    def __init__(self, widget: Any, on_user_change: Callable[[Any], object]) -> None:
        self.widget = widget
        self._showing = False
        self._shown: Any = widget.value
        widget.param.watch(lambda event: self._showing or on_user_change(event.new), "value")

    def show(self, value: Any, *, force: bool = False, **parameters: Any) -> None:
        """Sets the parameters, and the value if it is new, so a pending request is not undone."""
        if force or value != self._shown:
            parameters["value"] = self._shown = value
        self._showing = True
        try:
            update(self.widget, **parameters)
        finally:
            self._showing = False


def button(label: str, action: Callable[[], object], **options: Any) -> pn.widgets.Button:
    """Returns a button that calls `action` when it is clicked."""
    return pn.widgets.Button(label=label, on_click=lambda _: action(), **options)


def on_enter(action: Callable[[], object], *fields: pn.widgets.TextInput) -> None:
    """Calls `action` when Enter is pressed in any of the fields."""
    for field in fields:
        field.param.watch(lambda _: action(), "enter_pressed")


def update(component: Any, **parameters: Any) -> None:
    """Sets a Panel component's parameters, skipping those that already have their value."""
    changes = {key: value for key, value in parameters.items() if getattr(component, key) != value}
    if changes:
        component.param.update(**changes)
