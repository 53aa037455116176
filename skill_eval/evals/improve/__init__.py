"""Rewriting a skill's description or body: `improve`. GEPA searches, and the trial engine scores."""
