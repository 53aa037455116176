"""What every other package uses: storage, masking, patterns, statistics and paths."""
