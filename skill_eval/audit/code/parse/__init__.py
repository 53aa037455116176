"""A front end for each language, and the tree that they all build."""
