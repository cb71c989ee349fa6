"""Great Expectations suites for the tables. Only ``run`` imports Great Expectations, which is slow to load."""
