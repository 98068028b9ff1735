"""No query, fragment or password that the user did not type gets past the probe's inbox."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyengine.capture.model import AdapterInfo, Conditions, StreamInfo
from pyengine.probe.addresses import message_without_secrets, without_secrets
from pyengine.probe.inbox import Inbox
from pyengine.probe.saved import SavedMessages
from pyengine.protocol import StreamOpened, encode_message
from tests.secret_addresses import CLEANED, SECRET, UNCHANGED

# All that a browser leaves unescaped in a query.
QUERY_TEXT = st.text("a1=&?/:@()[]{}'`\\|^*,.;!$%+~-_", max_size=12)


@pytest.mark.parametrize(("text", "left"), CLEANED.items())
def test_an_address_loses_its_secrets_and_the_text_around_it_stays(text, left):
    assert without_secrets(text) == left
    assert json.loads(message_without_secrets(json.dumps([text, 1]))) == [left, 1]


@pytest.mark.parametrize("label", UNCHANGED)
def test_a_label_that_is_no_address_is_unchanged(label):
    assert without_secrets(label) == label


@given(st.sampled_from("?#"), QUERY_TEXT, QUERY_TEXT)
def test_any_query_leaves_a_stack_with_only_its_file_and_line(mark, before, after):
    stack = f"at f (http://a.test/m.js{mark}{before}{SECRET}{after}:12:34)"
    assert without_secrets(stack) == "at f (http://a.test/m.js:12:34)"


def test_what_the_user_typed_stays_however_the_browser_escaped_it():
    tab = f"http://a.test/?name=a%20b&token={SECRET}&fix#/two"
    assert without_secrets(tab, "a.test?fix&name=a b#/two") == "http://a.test/?name=a%20b&fix#/two"
    assert without_secrets(tab, "a.test?token=other#/one") == "http://a.test/"


def test_a_replay_gets_clean_labels_and_its_shaders_code_whole():
    inbox = Inbox()
    number, answer = inbox.questions.open("page", RuntimeError())
    module = {"label": f"/blur.wgsl?k={SECRET}", "code": "/* https://a.test/#blur*/const a = 1;"}
    sent = {"kind": "ReplayAnswer", "id": number, "module": module}
    inbox.take("page", json.dumps(sent, separators=(",", ":")))
    assert json.loads(answer.result())["module"] == module | {"label": "/blur.wgsl"}


def test_a_script_file_that_holds_a_token_is_opened_without_it():
    address = f"http://a.test/?token={SECRET}"
    opened = encode_message(StreamOpened(StreamInfo("1", AdapterInfo(), address, "page")))
    saved = SavedMessages(Conditions(target=address), [opened])
    (stream,) = [each.stream for each in saved.reports() if isinstance(each, StreamOpened)]
    assert stream.target == saved.plain_conditions().target == "http://a.test/"
