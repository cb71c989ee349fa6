"""Parsers: bytes in, typed values with their line numbers out. They never raise on bad input."""
