"""The steps of a build, free of Dagster: the assets only wire them together."""
