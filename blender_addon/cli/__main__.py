"""How a batch starts its workers."""

import sys

from . import main

sys.exit(main())
