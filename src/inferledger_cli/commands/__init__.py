"""Each module here defines ``command``, and is named for it."""
