"""The way in to the `gpulens` command."""

import sys

from webapp.host.errors import ExitStatus


def main() -> None:
    try:
        # Imported here, so that an early Ctrl-C prints no traceback.
        from webapp.host.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(ExitStatus.INTERRUPTED)


if __name__ == "__main__":
    main()
