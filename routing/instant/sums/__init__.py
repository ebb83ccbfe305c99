"""Working out sums."""
