"""Suites as other tools lay them out: where they are, and what their graders mean in our terms."""
