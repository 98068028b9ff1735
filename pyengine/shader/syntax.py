"""Reads a WGSL module. It is meant for code that the browser has accepted, and checks little."""

import contextlib
from collections.abc import Iterator

from pyengine.shader.expressions import ExpressionReader
from pyengine.shader.tokens import WgslError
from pyengine.shader.tree import Attributes, Module, Statement, Symbol

_VALUES = ("let", "var", "const", "override")


def parse(code: str) -> Module:
    """Returns the module's declarations, with each name resolved. Raises `WgslError`."""
    reader = _Reader(code)
    try:
        symbols = {symbol.name: symbol for symbol in reader.declarations()}
    except RecursionError:
        raise WgslError(code, reader.next.start, "nested too deeply") from None
    for _, node in reader.mentions:
        node.symbol = node.symbol or symbols.get(node.text)
    return Module(code, symbols, reader.mentions, reader.diagnostics)


class _Reader(ExpressionReader):
    def declarations(self) -> Iterator[Symbol]:
        while self.next.kind != "end":
            attributes, word = self.attributes(), self.next.text
            if word in (";", "enable", "requires"):
                self._skip_statement()
            elif self.accept("diagnostic"):
                self.expect("(")
                self.attribute_arguments(word)
            elif self.accept("const_assert"):
                self.expression()
            elif word in _VALUES:
                yield self._value(attributes, "handle")
                self.expect(";")
            elif word in ("fn", "struct", "alias"):
                yield self._named(attributes)
            else:
                raise self.error("a declaration")

    def _skip_statement(self) -> None:
        while self.take().text != ";":
            pass

    def _named(self, attributes: Attributes) -> Symbol:
        kind, name = self.take().text, self.name()
        symbol = Symbol(kind, name.text, name.start, attributes)
        self.expect({"alias": "=", "struct": "{", "fn": "("}[kind])
        symbol.members_start = self.end
        if kind == "alias":
            symbol.type = self.type()
        elif kind == "struct":
            symbol.members = list(self._members("member", "}"))
        else:
            symbol.members = list(self._members("parameter", ")"))
            if self.accept("->"):
                self.attributes()
                symbol.type = self.type()
            self.attributes()
            with self._scope(*symbol.members):
                symbol.body = Statement("block", self.next.start, body=self._block())
            symbol.body.end = self.end
        return symbol

    def _members(self, kind: str, closing: str) -> Iterator[Symbol]:
        while not self.accept(closing):
            attributes, name = self.attributes(), self.name()
            self.expect(":")
            yield Symbol(kind, name.text, name.start, attributes, self.type())
            self.accept(",")

    def _value(self, attributes: Attributes, usual_space: str) -> Symbol:
        kind = self.take().text
        given = [node.text for node in self.listed(">")] if self.accept("<") else []
        name = self.name()
        symbol = Symbol(kind, name.text, name.start, attributes)
        if kind == "var":
            symbol.space, symbol.access = (*(given or [usual_space]), "")[:2]
        symbol.type = self.type() if self.accept(":") else None
        symbol.value = self.expression() if self.accept("=") else None
        return symbol

    @contextlib.contextmanager
    def _scope(self, *symbols: Symbol) -> Iterator[None]:
        self.scopes.append({symbol.name: symbol for symbol in symbols})
        yield
        self.scopes.pop()

    def _block(self) -> list[Statement]:
        self.attributes()
        self.expect("{")
        body = []
        with self._scope():
            while not self.accept("}"):
                if not self.accept(";"):
                    body.append(self._statement())
        return body

    def _statement(self) -> Statement:
        start = self.next.start
        self.attributes()
        made = Statement("block" if self.next.text == "{" else self.next.text, start)
        if made.kind in ("block", "loop", "continuing", "while"):
            self.accept(made.kind)
            made.conditions = [self.expression()] if made.kind == "while" else []
            made.body = self._block()
        elif self.accept("if"):
            self._branches(made)
        elif self.accept("switch"):
            self._cases(made)
        elif self.accept("for"):
            self._for(made)
        elif self.accept("const_assert"):
            self.expression()
            self.expect(";")
        else:
            if made.kind in ("return", "break", "continue", "discard"):
                self.take()
                made.conditions = [self.expression()] if self.accept("if") else []
                made.value = None if self.next.text == ";" else self.expression()
            else:
                made = self._simple()
            self.expect(";")
        made.end = self.end
        return made

    def _simple(self) -> Statement:
        """A declaration, an assignment or a call, without its semicolon."""
        made = Statement(self.next.text, self.next.start)
        if made.kind in _VALUES:
            made.declared = self._value({}, "function")
            made.value = made.declared.value
            made.declared.shadows = any(made.declared.name in scope for scope in self.scopes)
            self.scopes[-1][made.declared.name] = made.declared
        elif (first := self.unary()).kind == "call":
            made.kind, made.value = "call", first
        else:
            made.kind, made.target, made.sign = "assign", first, self.take().text
            if made.sign == ">":
                made.sign += self.take().text + self.take().text
            if made.sign not in ("++", "--"):
                if not made.sign.endswith("="):
                    raise self.error("an assignment")
                made.value = self.expression()
        made.end = self.end
        return made

    def _branches(self, made: Statement) -> None:
        while True:
            made.conditions.append(self.expression())
            self._branch(made)
            if not self.accept("else"):
                return
            if not self.accept("if"):
                self._branch(made)
                return

    def _branch(self, made: Statement) -> None:
        made.branches.append(self._block())
        made.body += made.branches[-1]

    def _cases(self, made: Statement) -> None:
        made.conditions.append(self.expression())
        self.attributes()
        self.expect("{")
        while not self.accept("}"):
            while self.next.text not in ("{", "@"):
                if not any(map(self.accept, ("case", "default", ",", ":"))):
                    self.expression()
            self._branch(made)

    def _for(self, made: Statement) -> None:
        self.expect("(")
        with self._scope():
            made.header = [] if self.next.text == ";" else [self._simple()]
            self.expect(";")
            made.conditions = [] if self.next.text == ";" else [self.expression()]
            self.expect(";")
            made.update = None if self.next.text == ")" else self._simple()
            made.header += filter(None, [made.update])
            self.expect(")")
            made.body = self._block()
