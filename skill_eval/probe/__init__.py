"""`probe`: running what a subject would run, in a watched sandbox, and judging what it did."""
