"""Reading code by its meaning: a front end per language, one tree, and one machine that follows values."""
