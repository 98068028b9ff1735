"""A button in one tab opens another at its subject."""

from html.parser import HTMLParser

from pyengine.capture.location import CodeLocation
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.state.actions import link
from webapp.dashboard.state.destination import Destination


def buttons(markup):
    """Each button's action and value, as the page reads them."""
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, pairs: tag == "button" and found.append(dict(pairs))
    parser.feed(markup)
    return [(each["data-action"], each["value"]) for each in found]


def test_a_link_carries_any_name_to_its_tab():
    lens, name = Scripted(), '"><button data-action="stop" value=""> &amp; \'x\''
    destination = Destination("Shader", pass_name=name, function=CodeLocation(name, 3, name))
    (pressed,) = buttons(link("Open", destination))
    lens.state.act(*pressed)
    assert (lens.state.shown.tab, lens.state.shown.destination) == ("Shader", destination)


def test_a_link_to_a_frame_stays_on_that_frame():
    lens = Scripted()
    lens.draw(5)
    lens.state.act(*buttons(link("Open", Destination("Frame", frame=2)))[0])
    assert (lens.state.shown.tab, lens.state.shown.selected_frame) == ("Frame", 2)
