"""Other people's web pages as sources: the probe goes in, and its reports come out."""

from gpulens._sources.page.opening import open_page
from gpulens._sources.page.options import PageOptions
from gpulens._sources.page.probe_code import Arming
from gpulens._sources.page.source import PageClosedError, PageSource

__all__ = ["Arming", "PageClosedError", "PageOptions", "PageSource", "open_page"]
