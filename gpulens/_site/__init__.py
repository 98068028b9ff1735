"""The static site: GPU Lens's pages and code, with everything that they load."""

from gpulens._site.build import build_site, temporary_site
from webapp import STATIC

__all__ = ["STATIC", "build_site", "temporary_site"]
