"""``python -m fairnb``."""

import sys

from fairnb.cli import main

if __name__ == "__main__":
    sys.exit(main())
