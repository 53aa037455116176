"""Audit Agent Skills and measure what they do to an agent."""

import sys

if tuple(sys.version_info) < (3, 10):
    raise SystemExit("error: skill-eval needs Python 3.10 or later, and " + sys.executable + " is older.")

__version__ = "0.2.0"
