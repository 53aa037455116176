"""The pieces that the descriptions of several results share."""
