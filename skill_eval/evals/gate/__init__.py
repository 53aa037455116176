"""Whether a change to a skill broke any of its cases: `compare --against` and `--fail-if-worse`."""
