"""Audit Agent Skills and measure what they do to an agent."""

import sys

if tuple(sys.version_info) < (3, 10):
    sys.stderr.write("error: skill-eval needs Python 3.10 or later, and " + sys.executable + " is older.\n")
    raise SystemExit(2)  # 1 would say that a skill failed its check

__version__ = "0.2.0"
