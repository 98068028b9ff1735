"""Collects tracks from a tab: V8's samples, its allocations, and the browser's trace."""

from gpulens._sources.page.collectors.collectors import Collectors

__all__ = ["Collectors"]
