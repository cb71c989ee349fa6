"""Telling which other benchmark tool wrote a file."""

from inferledger.catalog.loader import load


def other_tool(data: bytes) -> str | None:
    text = data.lower()
    for tool, signs in load("other_tools.toml", dict[str, list[list[str]]]).items():
        if any(all(word.lower().encode() in text for word in words) for words in signs):
            return tool
    return None
