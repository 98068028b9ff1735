"""Joins the dashboard to the page. It uses some of Panel's and Bokeh's private names.

Messages to the page are `embed` (the first document), `patch`, `command` (for the source), and
those of `state.page`. From it come `patch`, `painted`, `report` (from the source) and `action`.
"""

import asyncio
import json
from collections.abc import Callable
from typing import Any

import panel as pn
from bokeh.core.serialization import Serializer
from bokeh.document import Document
from bokeh.document.events import DocumentChangedEvent, DocumentPatchedEvent
from bokeh.embed.util import standalone_docs_json_and_render_items
from panel.io.pyodide import init_doc

from webapp.dashboard.shell.app import Dashboard
from webapp.dashboard.state.dashboard import DashboardState

_FROM_PAGE: Any = "page"


class Link:
    """Makes the dashboard, and keeps its Bokeh document in step with the page's copy."""

    def __init__(self, post: Callable[[str, str], object], state: DashboardState) -> None:
        self._post = post
        self._events: list[DocumentPatchedEvent] = []
        self._sent = self._painted = self._heard = 0
        self._graph_changed = False
        init_doc()
        document = pn.state.curdoc
        assert document is not None
        self._document: Document = document
        self.dashboard = Dashboard(state, page_is_ready=self._page_is_ready)
        self._embed()

    def receive(self, kind: str, text: str, files: Any = None) -> None:
        """Handles one message from the page.

        `files` has the name and the buffer of each file that the user chose for an action.
        """
        if kind == "report":
            self.dashboard.receive(text)
        elif kind == "painted":
            self._painted += 1
        elif kind == "action":
            self.dashboard.guarded(lambda: self._act(text, files))
        else:
            # What has changed so far was decided without this patch, and must say so.
            self._flush()
            self._heard += 1
            self.dashboard.guarded(
                lambda: self._document.apply_json_patch(json.loads(text), setter=_FROM_PAGE)
            )

    def _act(self, text: str, files: Any) -> None:
        action, _, value = text.partition(" ")
        chosen = {name: buffer.to_bytes() for name, buffer in files or ()}
        self.dashboard.state.act(action, chosen or value)

    def _page_is_ready(self) -> bool:
        """Returns whether the page can take another redraw.

        The first redraw is worked out while the page still lays out the empty dashboard.
        """
        return self._sent in (1, self._painted)

    def _embed(self) -> None:
        document = self._document
        slots = {}
        with document.models.freeze():
            for slot, viewable in self.dashboard.slots.items():
                root = viewable.get_root(document)
                document.add_root(root)
                slots[root.ref["id"]] = slot
        documents, (item,) = standalone_docs_json_and_render_items(
            document.roots, suppress_callback_warning=True
        )
        document._session_context = None
        document.unhold()
        document.on_change(self._changed)
        # Bokeh would walk the whole document for each model that a redraw adds or removes.
        self._recompute = document.models.recompute
        document.models.recompute = self._invalidate  # type: ignore[method-assign]
        self._send("embed", {"documents": documents, "item": item.to_json(), "slots": slots})

    def _changed(self, event: DocumentChangedEvent) -> None:
        if isinstance(event, DocumentPatchedEvent) and event.setter != _FROM_PAGE:
            self._flush_soon()
            self._events.append(event)

    def _invalidate(self) -> None:
        self._flush_soon()
        self._graph_changed = True

    def _flush_soon(self) -> None:
        if not (self._events or self._graph_changed):
            asyncio.get_event_loop().call_soon(self._flush)

    def _flush(self) -> None:
        """Sends a whole redraw as one message, so that the page lays out and paints once."""
        if not (self._events or self._graph_changed):
            return
        events, self._events = self._events, []
        graph_changed, self._graph_changed = self._graph_changed, False
        models = self._document.models
        serializer = Serializer(references=models.synced_references, deferred=False)
        if events:
            self._send("patch", {"events": serializer.encode(events), "heard": self._heard})
        if graph_changed:
            self._recompute()
        models.flush_synced(lambda model: not serializer.has_ref(model))

    def _send(self, kind: str, body: object) -> None:
        self._sent += 1
        self._post(kind, json.dumps(body))
