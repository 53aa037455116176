"""The static audit: rules over a skill's inventory, then the reviewer's policy."""
