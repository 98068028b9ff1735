"""Finds the function around a place in JavaScript or TypeScript, and its name as V8 would give it.

A source map has the original text, but names only variables and calls.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_SCRIPT = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|astro|html?)(\?|$)")
_NO_JSX = re.compile(r"\.[cm]?ts(\?|$)")
_EMBEDDED = re.compile(r"\.(vue|svelte|astro|html?)(\?|$)")
_MARKUP = re.compile(r"(\A|</script\s*>).*?(<script\b[^>]*>|\Z)", re.DOTALL | re.IGNORECASE)
_FUNCTIONS = frozenset(
    (
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    )
)
#: What can give a function its name, and the fields that hold the name and the function.
_BINDINGS = {
    "assignment_expression": ("left", "right"),
    "pair": ("key", "value"),
    "public_field_definition": ("name", "value"),
    "variable_declarator": ("name", "value"),
}
_LONGEST_NAME = 200


class Functions:
    """The functions of one original file."""

    def __init__(self, text: str, url: str) -> None:
        self._root: Node | None = None
        if not _SCRIPT.search(url):
            return
        # Imported here, since most commands never read a map.
        import tree_sitter_typescript as grammars
        from tree_sitter import Language, Parser

        if _EMBEDDED.search(url):
            text = _MARKUP.sub(lambda markup: re.sub(".", " ", markup[0]), text)
        has_jsx = not (_NO_JSX.search(url) or _EMBEDDED.search(url))
        grammar = grammars.language_tsx() if has_jsx else grammars.language_typescript()
        # A map's columns count UTF-16 units too.
        encoded = re.sub("\r\n?", "\n", text).encode("utf-16-le", "surrogatepass")
        self._encoded = encoded
        self._root = Parser(Language(grammar)).parse(encoded, encoding="utf16le").root_node

    def around(self, line: int, column: int) -> str | None:
        """Returns the name of the innermost function at a place that counts from 0.

        It is empty outside any function and in one with no name, and None in another language.
        """
        if self._root is None:
            return None
        node = self._root.descendant_for_point_range((line, 2 * column), (line, 2 * column + 2))
        # A map may give a function's start as its `export`, or as the name that it is bound to.
        if node and node.parent and node.parent.type == "export_statement":
            node = node.parent.child_by_field_name("declaration") or node
        if node and (binding := node.parent) and binding.type in _BINDINGS:
            value = binding.child_by_field_name(_BINDINGS[binding.type][1])
            node = value if value and value.type in _FUNCTIONS else node
        while node and node.type not in _FUNCTIONS:
            node = node.parent
        return self._name(node) if node else ""

    def _name(self, node: "Node") -> str:
        name, parent = node.child_by_field_name("name"), node.parent
        if not name and parent and parent.type in _BINDINGS:
            name = parent.child_by_field_name(_BINDINGS[parent.type][0])
        if not name:
            return ""
        name = name.child_by_field_name("property") or name
        text = self._encoded[name.start_byte : name.end_byte].decode("utf-16-le", "replace")
        if text == "constructor" and parent and parent.type == "class_body" and parent.parent:
            return self._name(parent.parent)
        return text.strip("'\"")[:_LONGEST_NAME]
