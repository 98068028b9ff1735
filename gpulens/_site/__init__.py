"""The static site: GPU Lens's pages and code, with everything that they load."""

from gpulens._site.build import STATIC, build_site, temporary_site

__all__ = ["STATIC", "build_site", "temporary_site"]
