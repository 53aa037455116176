"""The agents that a trial can run, one module each."""
