"""`gpulens serve`"""

from typing import Annotated

import typer

from gpulens._options import DEFAULT_PORT, OptionsForBrowser


def serve(
    scene: Annotated[
        str | None,
        typer.Argument(metavar="[SCENE.py]", help="Your own scene, which reloads on every save."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help=f"0 is any free port. By default {DEFAULT_PORT}, or a free one if that is taken.",
        ),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    *,
    browser: OptionsForBrowser,
) -> None:
    """Serve the scenes and the live dashboard on this machine, and open them."""
    from gpulens._requests.serve import serve_site

    def tell(url: str) -> None:
        print(f"GPU Lens is at {url}", flush=True)

    serve_site(scene, port, browser, no_open=no_open, on_ready=tell)
