"""Other people's web pages as sources: the probe goes in, and its reports come out."""

from webapp.host.pages.opening import open_page
from webapp.host.pages.options import PageOptions
from webapp.host.pages.source import PageClosedError, PageSource

__all__ = ["PageClosedError", "PageOptions", "PageSource", "open_page"]
