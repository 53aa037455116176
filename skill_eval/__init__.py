"""Audit Agent Skills and measure what they do to an agent."""

__version__ = "0.2.0"
