"""Other people's web pages as sources: the probe goes in, and its reports come out."""

from webapp.host.sources.page.opening import open_page
from webapp.host.sources.page.options import PageOptions
from webapp.host.sources.page.script import Arming
from webapp.host.sources.page.source import PageClosedError, PageSource

__all__ = ["Arming", "PageClosedError", "PageOptions", "PageSource", "open_page"]
