"""A module for each kind of result: how it reads, its JSON, and its checks."""
