"""Fair comparisons between results."""
