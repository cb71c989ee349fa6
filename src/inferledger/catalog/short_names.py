"""The short name of each accelerator: what a user's own list would hold, and what the commands accept."""

from collections import Counter
from collections.abc import Iterable

from inferledger.catalog.accelerators import identify_accelerator, telling_words


def short_names(accelerators: Iterable[str]) -> dict[str, str]:
    """By canonical name, a short name that no other of them has. One that would share it keeps its whole name."""
    wanted = {name: _short_name(name) for name in accelerators}
    takers = Counter(spelling for name, short in wanted.items() for spelling in {name.casefold(), short.casefold()})
    return {name: short if takers[short.casefold()] == 1 else name for name, short in wanted.items()}


def _short_name(name: str) -> str:
    found = identify_accelerator(name)
    if found.short_name and found.name == name:
        return found.short_name
    shortened = telling_words(name)
    # A B200 with more memory than the catalog's is another product, so it may not be called B200.
    is_taken = identify_accelerator(shortened).known
    return name if is_taken else shortened
