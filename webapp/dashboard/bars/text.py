"""A bar that is nothing but markup."""

from collections.abc import Callable

from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import update


class TextBar:
    """A view that shows whatever HTML its `markup` function returns."""

    def __init__(self, css_class: str, markup: Callable[[], str]) -> None:
        self._markup = markup
        self.panel = theme.html_pane(css_class)

    def refresh(self) -> None:
        """Calls the function again, and shows its HTML."""
        update(self.panel, object=self._markup())
