"""A skill's snapshots and versions, and what differs between two of them."""
