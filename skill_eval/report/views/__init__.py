"""One module per kind of result, each with `view(result) -> View`."""
