"""From the names that people type to those in a release."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence

from inferledger.errors import UsageError

_MOST_SUGGESTED = 4
_MOST_LISTED = 20


def folded(text: str) -> str:
    """Without case, spaces or punctuation, so that ``Llama3_1-8B`` is ``llama3.1-8b``."""
    return "".join(_words(text))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\d)\s+(?=gb\b)", "", text.casefold()))


def choose(what: str, text: str, known: Iterable[str], where: str) -> str:
    names = sorted(set(known))
    if text in names:
        return text
    if found := [name for name in names if folded(name) == folded(text)]:
        return found[0]
    raise UsageError(f"There is no {what} {text!r} in {where}. There is: {', '.join(names) or 'none'}.")


def some_accelerators(text: str, known: Collection[str]) -> list[str]:
    """All that a name covers, for a filter. A name that covers none is refused."""
    if names := accelerators_called(text, known):
        return names
    similar = similar_accelerators(text, known)
    hint = f"The nearest are: {', '.join(similar)}." if similar else "`inferledger matrix` lists a round's."
    raise UsageError(f"No accelerator in this release is called {text!r}. {hint}")


def one_accelerator(text: str, known: Collection[str]) -> str:
    """The one product that a name means. A variant in brackets, such as a power cap, has to be named."""
    covered = some_accelerators(text, known)
    if len(covered) == 1:
        return covered[0]
    if _of_family(text, known):
        products = [name for name in covered if "(" not in name] or covered
        raise UsageError(f"{text!r} is a family of accelerators. Give one of its products:{listed(products)}")
    names = products_called(text, known) or covered
    if len(names) > 1:
        raise UsageError(f"{text!r} could be several accelerators. Give one of them:{listed(names)}")
    return names[0]


def listed(names: Sequence[str]) -> str:
    """Indented lines to end a message with."""
    more = f"\n  and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return "".join(f"\n  {name}" for name in names[:_MOST_LISTED]) + more


def accelerators_called(text: str, known: Collection[str]) -> list[str]:
    """All that a name covers: ``H200`` is the SXM and the NVL, and never the GH200. ``Hopper`` is all three."""
    if exact := _named_exactly(text, known):
        return exact
    return sorted({*_of_family(text, known), *accelerators_with_words(text, known)} or products_called(text, known))


def _named_exactly(text: str, known: Collection[str]) -> list[str]:
    """By the canonical name, or else by the short name, with or without the vendor."""
    from inferledger.catalog.accelerators import identify_accelerator
    from inferledger.catalog.short_names import short_names

    typed = folded(text)
    if exact := [name for name in known if folded(name) == typed]:
        return sorted(exact)
    return sorted(
        name
        for name, short_name in short_names(known).items()
        if typed in (folded(short_name), folded(f"{identify_accelerator(name).vendor or ''} {short_name}"))
    )


def _of_family(text: str, known: Collection[str]) -> list[str]:
    """A family goes by its name or by that name's first word, as ``Ada`` does, with or without the vendor."""
    from inferledger.catalog.accelerators import identify_accelerator

    members = []
    for name in known:
        product = identify_accelerator(name)
        spellings = (product.family, product.family.split()[0]) if product.family else ()
        if folded(text).removeprefix(folded(product.vendor or "")) in map(folded, spellings):
            members.append(name)
    return members


def products_called(text: str, known: Collection[str]) -> list[str]:
    """Those that may be the one product that a name means. Words alone would take an RTX 6000 for an RTX PRO 6000."""
    from inferledger.catalog.accelerators import identify_accelerator

    if exact := _named_exactly(text, known):
        return exact
    meant = identify_accelerator(text)
    if meant.kind != "single":
        return []
    if meant.name and meant.name in known and not meant.is_vague:
        return [meant.name]
    products = {name: identify_accelerator(name) for name in known}
    if not meant.known:
        return sorted(accelerators_with_words(text, [name for name in known if not products[name].known]))
    facts = ("kind", "model", "form_factor", "memory_gb", "power_cap_watts")
    stated = {fact: value for fact in facts if (value := getattr(meant, fact)) is not None}
    found = [name for name in known if all(getattr(products[name], fact) == stated[fact] for fact in stated)]
    found += accelerators_with_words(meant.name or "", known)  # The catalog has the H200 NVL as a model of its own.
    # A variant in brackets, such as a power cap, is meant only where it is named.
    return sorted(name for name in set(found) if ("(" in name) == ("(" in (meant.name or "")))


def accelerators_with_words(text: str, known: Iterable[str]) -> list[str]:
    words = set(_words(text))
    return [name for name in known if words and words <= set(_words(name))]


def similar_accelerators(text: str, known: Collection[str]) -> list[str]:
    """The nearest, judged by the words that tell products apart: those with a digit, if the text has any."""
    words = _words(text[:200])
    numbered = [word for word in words if re.search(r"\d", word) and not re.fullmatch(r"\d+gb|\dx|x\d+", word)]

    def likeness(one: str, other: str) -> float:
        return difflib.SequenceMatcher(None, one, other).ratio()

    def nearness(name: str) -> tuple[float, float]:
        best = (max((likeness(word, other) for other in _words(name)), default=0) for word in numbered or words)
        return max(best, default=0), likeness("".join(words), folded(name))

    scored = sorted(((*nearness(name), name) for name in known), reverse=True)
    least = max(0.6 if numbered else 0.75, scored[0][0] - 0.1) if scored else 0
    return [name for score, _, name in scored[:_MOST_SUGGESTED] if score >= least]
