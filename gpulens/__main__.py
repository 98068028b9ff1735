"""The way in to the `gpulens` command."""

import sys

from gpulens._cli.exit_status import ExitStatus


def main() -> None:
    try:
        # Imported here, so that an early Ctrl-C prints no traceback.
        from gpulens._cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(ExitStatus.INTERRUPTED)


if __name__ == "__main__":
    main()
