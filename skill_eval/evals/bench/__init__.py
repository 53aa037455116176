"""`bench`: run contract tasks through Inspect, and measure a skill from the logs.

Only `running`, `watching`, `prices` and `logs` import Inspect.
"""
