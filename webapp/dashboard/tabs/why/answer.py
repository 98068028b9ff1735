"""The Why tab's markup: what `gpulens why` prints, with buttons in the place of its commands."""

from dataclasses import replace

from pyengine.measurements.why import wording as why
from pyengine.measurements.why.checkup import Checkup
from pyengine.present.conditions import replay_notes
from pyengine.present.html import markup, remarks
from pyengine.present.model import Numbered, Section
from pyengine.present.problems.problem import Problem
from pyengine.present.problems.wording import as_item
from pyengine.present.units import escaped
from webapp.dashboard.shell.advice import with_controls
from webapp.dashboard.state.actions import link
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.tabs import offered
from webapp.dashboard.tabs.why.links import links

_LONGEST_TEXT = 1000


def answer_markup(state: DashboardState, checkup: Checkup) -> str:
    """Returns the headline, the ranked problems, and then what the figures rest on."""
    # With no target, no advice ends in a command.
    checkup = replace(checkup, target=())
    # The list below leaves none out, so the words around it must not say so.
    headline, blocks = why.lead(replace(checkup, problems=checkup.problems[:1]))
    items = "".join(_item(state, checkup, each) for each in checkup.problems)
    rest = Section("", [block for block in blocks if not isinstance(block, Numbered)])
    result = checkup.result
    notes = remarks(replay_notes(result.quality)) if result and not result.failure else ""
    return (
        markup([Section(headline, [])])
        + (items and f'<ol class="problems">{items}</ol>')
        + with_controls(markup([rest, *why.details(checkup)]))
        + f"<p>{escaped(checkup.watched)} {notes}</p>"
    )


def _item(state: DashboardState, checkup: Checkup, problem: Problem) -> str:
    item, tabs = as_item(problem), offered(state)
    ways = [
        way for way in links(problem, checkup.result, state.shown.recorder) if way[1].tab in tabs
    ]
    text = f"<b>{escaped(item.text, _LONGEST_TEXT)}</b>"
    # The keyboard reaches the same place by the first button.
    title = link(text, ways[0][1], "title", tab_stop=False) if ways else text
    place = f"<code>{escaped(item.place)}</code>" if item.place else ""
    buttons = "".join(link(*way) for way in ways)
    return (
        f"<li>{title}<p>{escaped(item.advice, _LONGEST_TEXT)}</p><div>{buttons}{place}</div></li>"
    )
