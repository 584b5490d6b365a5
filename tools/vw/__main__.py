"""`python -m vw` is the `vw` command."""

import sys

from vw.cli import main

sys.exit(main())
