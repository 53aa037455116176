"""Scripts that run from a clone: the CI gate, the pre-commit hook and the generator."""
