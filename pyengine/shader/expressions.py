"""Reads WGSL's expressions and types."""

from pyengine.shader.tokens import Token, WgslError, template_openings, tokens
from pyengine.shader.tree import Attributes, Mention, Node, Symbol

_BINARY = frozenset(
    ["+", "-", "*", "/", "%", "&", "|", "^", "&&", "||", "==", "!=", "<", "<=", "<<"]
)
#: The arguments of these are fixed words, which no declaration can hide.
_WORDED_ATTRIBUTES = ("builtin", "interpolate", "diagnostic")


class ExpressionReader:
    """A recursive descent parser of WGSL's expressions, types and attributes."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.scopes: list[dict[str, Symbol]] = []
        #: Every use of a name. One that no block declares may be the module's, even further down.
        self.mentions: list[Mention] = []
        #: The severity and the rule of each `diagnostic`.
        self.diagnostics: list[list[Node]] = []
        self._tokens = tokens(code)
        self._at = 0
        self._templates = template_openings(self._tokens)

    @property
    def next(self) -> Token:
        """The token that will be read next."""
        return self._tokens[self._at]

    @property
    def end(self) -> int:
        """The offset just after the last token that was read."""
        return self._tokens[self._at - 1].end

    def take(self) -> Token:
        """Reads and returns the next token. Raises `WgslError` at the end of the code."""
        if self.next.kind == "end":
            raise self.error("more")
        self._at += 1
        return self._tokens[self._at - 1]

    def accept(self, text: str) -> bool:
        """Reads the next token if it is `text`, and returns whether it was."""
        return self.next.text == text and bool(self.take())

    def expect(self, text: str) -> None:
        """Reads the next token, and raises `WgslError` unless it is `text`."""
        if not self.accept(text):
            raise self.error(f"'{text}'")

    def name(self) -> Token:
        """Reads and returns an identifier."""
        if self.next.kind != "name":
            raise self.error("a name")
        return self.take()

    def error(self, wanted: str) -> WgslError:
        """Returns the error that says what was expected at the next token."""
        return WgslError(self.code, self.next.start, f"expected {wanted}")

    def attributes(self) -> Attributes:
        """Reads any attributes, such as `@binding(0)`, and returns their arguments by name."""
        found = {}
        while self.accept("@"):
            name = self.name().text
            found[name] = self.attribute_arguments(name) if self.accept("(") else []
        return found

    def attribute_arguments(self, name: str) -> list[Node]:
        """Reads an attribute's arguments, from just after its opening bracket."""
        count = len(self.mentions)
        arguments = self.listed(")")
        if name in _WORDED_ATTRIBUTES:
            del self.mentions[count:]
        if name == "diagnostic":
            self.diagnostics.append(arguments)
        return arguments

    def listed(self, closing: str) -> list[Node]:
        """Reads expressions with commas between them, and then the `closing` sign."""
        items = []
        while not self.accept(closing):
            items.append(self.expression(in_template=closing == ">"))
            if self.next.text != closing:
                self.expect(",")
        return items

    def expression(self, *, in_template: bool = False) -> Node:
        """Reads an expression. In a template, `>` ends it and is no comparison."""
        start, operands, signs = self.next.start, [self.unary()], []
        while sign := self._binary_sign(in_template):
            signs.append(sign)
            operands.append(self.unary())
        return Node("chain", " ".join(signs), operands, start, self.end) if signs else operands[0]

    def unary(self) -> Node:
        """Reads one operand, with the signs before it and the members and indices after it."""
        start = self.next.start
        if self.next.text in ("-", "!", "~", "*", "&"):
            return Node("unary", self.take().text, [self.unary()], start, self.end)
        node = self._primary()
        while self.next.text in (".", "["):
            if self.take().text == ".":
                node = Node("member", self.name().text, [node], start, self.end)
            else:
                index = self.expression()
                self.expect("]")
                node = Node("index", "", [node, index], start, self.end)
        return node

    def type(self) -> Node:
        """Reads a name with any template arguments, such as `array<f32, 4>`."""
        token = self.name()
        local = next((s[token.text] for s in reversed(self.scopes) if token.text in s), None)
        parts = self.listed(">") if self.next.start in self._templates and self.take() else []
        node = Node("name", token.text, parts, token.start, self.end, local)
        self.mentions.append(Mention(token.start, node))
        return node

    def _primary(self) -> Node:
        start = self.next.start
        if self.next.kind == "number":
            return Node("number", self.take().text, [], start, self.end)
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            inner.start, inner.end = start, self.end
            return inner
        name = self.type()
        if self.accept("("):
            return Node("call", "", [name, *self.listed(")")], start, self.end)
        return name

    def _binary_sign(self, in_template: bool) -> str:
        if self.next.text in _BINARY:
            return self.take().text
        if in_template or not self.accept(">"):
            return ""
        joined = self.next.start == self.end and self.next.text in (">", "=")
        return ">" + self.take().text if joined else ">"
