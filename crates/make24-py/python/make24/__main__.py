"""The `make24` command."""

import signal
import sys

from make24 import _native


def main() -> int:
    # Python's own handler would not run until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(["make24", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
