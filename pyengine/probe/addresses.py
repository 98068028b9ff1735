"""Takes queries, fragments and passwords out of the addresses in a page's text.

They can hold an access token, and captures and reports get shared. A page that records itself has
no Python, so `static/probe/script/addresses.js` has the same rules.
"""

import json
import re
from urllib.parse import unquote_plus

_MAY_HOLD_ONE = re.compile(r"[?#@]|data:")
# The closing quote is optional so that a message that is cut short is still read only once.
_JSON_STRING = re.compile(r'("code":)?"[^"\\]*(?:\\.[^"\\]*)*"?')
# A label may hold a query as it was before encoding: with JSON in it, or spaces before an `&key=`.
_WORD = re.compile(r'(=([{[]|"\w)\S*| (?=[^\n"?#]{0,99}&\w+=)|[^\s"<>])+')
_CREDENTIALS = re.compile(r"//[^/?#]*@")
# A data: address is a whole script, which may hold spaces and further addresses.
_DATA = re.compile(r"\b(data:\w+/[\w+.;=-]{1,99}|data:),.*")
_ABSOLUTE = re.compile(r"://|about:")
_ONE_ADDRESS = re.compile(r"[\w+.:-]+://\S*")
_ANY_SUFFIX = re.compile(r"[?#]")
# Without a scheme, `wood.png?sig` and `tile?key=1` are addresses, but `mesh#2` and `lit?` are not.
_RELATIVE_SUFFIX = re.compile(r"[?#][\w.%&/-]*=|(?<=[\w/])\?\w")
# What follows an address in a stack or a sentence, as in `(main.js?token=1:12:34)`.
_TRAILER = re.compile(r"(:\d{1,9}:\d{1,9})?[)\]',.;:]{0,3}$")


def without_secrets(text: str, typed: str = "") -> str:
    """Returns text without its addresses' secrets, but for those the user `typed`."""
    if not _MAY_HOLD_ONE.search(text):
        return text
    # A text that is only an address has no trailer: `?at=10:30:15` is no line and column.
    alone = _ONE_ADDRESS.fullmatch(text) is not None
    text = _DATA.sub(lambda found: found[1] + _trailer(found[0]), text)
    return _WORD.sub(lambda found: _cleaned_word(found[0], typed, alone=alone), text)


def message_without_secrets(message: str, typed: str = "") -> str:
    """Cleans each string of a probe's JSON, except a shader's code, which must stay whole."""

    def cleaned(found: re.Match[str]) -> str:
        if found[1] or not _MAY_HOLD_ONE.search(found[0]):
            return found[0]
        return _cleaned_literal(found[0], typed)

    return _JSON_STRING.sub(cleaned, message) if _MAY_HOLD_ONE.search(message) else message


def _cleaned_literal(literal: str, typed: str) -> str:
    try:
        return json.dumps(without_secrets(json.loads(literal), typed))
    except ValueError:
        return literal  # Whoever decodes the message refuses it.


def _cleaned_word(word: str, typed: str, *, alone: bool) -> str:
    word = _CREDENTIALS.sub("//", word)
    first = _ANY_SUFFIX.search(word)
    if not first:
        return word
    start = first if _ABSOLUTE.search(word, 0, first.start()) else _RELATIVE_SUFFIX.search(word)
    if not start:
        return word
    suffix = word[start.start() :]
    trailer = "" if alone else _trailer(suffix)
    return word[: start.start()] + _typed_part(suffix.removesuffix(trailer), typed) + trailer


def _trailer(suffix: str) -> str:
    found = _TRAILER.search(suffix[-24:])
    return found[0] if found else ""


def _typed_part(suffix: str, typed: str) -> str:
    items, fragment = _split(suffix)
    typed_items, typed_fragment = _split(typed)
    known = set(map(unquote_plus, typed_items))
    query = "&".join(item for item in items if unquote_plus(item) in known)
    kept = f"?{query}" if query else ""
    if fragment and unquote_plus(fragment) == unquote_plus(typed_fragment):
        kept += f"#{fragment}"
    return kept


def _split(address: str) -> tuple[list[str], str]:
    """The items of its query, and its fragment."""
    rest, _, fragment = address.partition("#")
    return [item for item in rest.partition("?")[2].split("&") if item], fragment
