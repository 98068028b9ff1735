"""WGSL's words and signs."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

#: Every line break of WGSL, so that line numbers agree with the browser's.
LINE_BREAK = re.compile(r"\r\n|[\n-\r\x85\u2028\u2029]")

_TOKEN = re.compile(
    r"""(?P<blank>[\s\u200e\u200f]+|//[^\n-\r\x85\u2028\u2029]*)
    |(?P<comment>/\*)
    |(?P<number>0[xX][\da-fA-F.]+(?:[pP][-+]?\d+)?[iufh]?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?[iufh]?)
    |(?P<name>[\w\x80-\U0010ffff](?:\w|[^\x00-\x7f\s\u200e\u200f])*)
    # `>` stays alone, since it may close a template.
    |(?P<sign>->|\+\+|--|&&|\|\||<<=?|[-+*/%&|^=!<]=?|.)""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")


class WgslError(ValueError):
    """The code cannot be parsed. The message gives the line and the reason."""

    def __init__(self, code: str, offset: int, reason: str) -> None:
        super().__init__(f"line {len(LINE_BREAK.findall(code, 0, offset)) + 1}: {reason}")


class Token(NamedTuple):
    """A name, a number or a sign, with its offsets in the code."""

    #: "name", "number", "sign" or "end".
    kind: str
    text: str
    start: int
    end: int


def tokens(code: str) -> list[Token]:
    """Returns the code's tokens, without blanks and comments, and then an "end" token."""
    found, at = [], 0
    while match := _TOKEN.match(code, at):
        at = _comment_end(code, at) if match.lastgroup == "comment" else match.end()
        if match.lastgroup not in ("blank", "comment"):
            found.append(Token(match.lastgroup or "", match[0], match.start(), at))
    return list(_with_minuses_apart([*found, Token("end", "", at, at)]))


def template_openings(found: list[Token]) -> set[int]:
    """Returns the offset of each `<` that opens a template, as in `array<f32>`, by WGSL's rule."""
    openings, depth = set(), 0
    #: Each `<` that a `>` could still close, and how many brackets are open around it.
    pending: list[tuple[int, int]] = []
    in_comparison = False
    for before, token in itertools.pairwise(found):
        text, after_greater, in_comparison = token.text, in_comparison, False
        if text == "<" and before.kind == "name":
            pending.append((token.start, depth))
        elif text == ">" and pending and pending[-1][1] == depth:
            openings.add(pending.pop()[0])
        elif text == ">":
            in_comparison = True
        elif text in ("(", "["):
            depth += 1
        elif text in (")", "]", "&&", "||"):
            while pending and pending[-1][1] >= depth:
                pending.pop()
            depth -= text in (")", "]")
        elif text in (";", "{", ":") or (text == "=" and not after_greater):
            pending.clear()
    return openings


def _with_minuses_apart(found: list[Token]) -> Iterator[Token]:
    """Yields the tokens, with each `--` that is no decrement split in two.

    `--` decrements only at the end of a statement. In `x--0.5` it is two signs.
    """
    for token, following in itertools.pairwise(found):
        if token.text == "--" and following.text not in (";", ")"):
            yield from (Token("sign", "-", at, at + 1) for at in range(token.start, token.end))
        else:
            yield token
    yield found[-1]


def _comment_end(code: str, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(code, start):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    raise WgslError(code, start, "a comment never ends")
