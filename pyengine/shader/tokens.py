"""WGSL's words and signs."""

import re
from typing import NamedTuple

LINE_BREAK = re.compile(r"\r\n?|\n")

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
    def __init__(self, code: str, offset: int, reason: str) -> None:
        super().__init__(f"line {len(LINE_BREAK.findall(code, 0, offset)) + 1}: {reason}")


class Token(NamedTuple):
    #: "name", "number", "sign" or "end".
    kind: str
    text: str
    start: int
    end: int


def tokens(code: str) -> list[Token]:
    found, at = [], 0
    while match := _TOKEN.match(code, at):
        at = _comment_end(code, at) if match.lastgroup == "comment" else match.end()
        if match.lastgroup not in ("blank", "comment"):
            found.append(Token(match.lastgroup or "", match[0], match.start(), at))
    return [*found, Token("end", "", at, at)]


def _comment_end(code: str, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(code, start):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    raise WgslError(code, start, "a comment never ends")
