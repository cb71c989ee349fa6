"""Releases: how they are laid out, read, compared and published."""
