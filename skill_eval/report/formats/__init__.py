"""A module for each output format. Each renders a `Description`, and escapes and masks its text."""
