"""Live measurement: cases, trials and their store, the measures taken of them, and their statistics."""
