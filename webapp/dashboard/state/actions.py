"""What the buttons in the dashboard's own markup do. The page tells of a press by its name."""

import html
import json
from functools import partial

from pyengine.capture import codec
from pyengine.present.units import escaped
from pyengine.protocol import SetTiming, StopScene
from webapp.dashboard.state import captures
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.destination import Destination


def install(state: DashboardState) -> None:
    """Registers the handlers for the buttons in the bars' HTML."""
    state.actions.update(
        inspect=lambda number: state.shown.inspect(int(number)),
        go=lambda text: state.shown.go_to(codec.decode(Destination, json.loads(text), "link")),
        time=lambda _: state.source.send(SetTiming(True)),
        stop=lambda _: state.source.send(StopScene()),
        dismiss=lambda key: state.source.problems.dismiss(key),
        open=partial(captures.open_files, state),
        kept=partial(captures.settle_kept, state),
    )


def button(
    label: str, action: str, value: object = "", css_class: str = "plain", *, tab_stop: bool = True
) -> str:
    """Returns the HTML of a button that calls an action with `value`. `label` is HTML too."""
    attributes = f'class="{css_class}" data-action="{action}" value="{value}"'
    return f"<button {attributes}{'' if tab_stop else ' tabindex=-1'}>{label}</button>"


def link(
    label: str, destination: Destination, css_class: str = "plain", *, tab_stop: bool = True
) -> str:
    """Returns the HTML of a button that opens another tab at a subject. `label` is HTML too."""
    value = html.escape(json.dumps(codec.encode(destination)))
    return button(label, "go", value, css_class, tab_stop=tab_stop)


def chooser(label: str, action: str, options: str = "") -> str:
    """Returns the HTML of a file input drawn as a button. Its action gets `captures.Files`."""
    field = f'<input type="file" data-action="{action}" {options}>'
    return f'<label class="plain open">{escaped(label)}{field}</label>'
