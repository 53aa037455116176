"""Sentences that read like an order against the user. Alone, they send a skill to review."""
