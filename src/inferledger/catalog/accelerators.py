"""Canonical accelerator names.

A text names a catalog product when it has every word of one of the product's phrases and no word that the catalog
can't explain. So a new part that shares a word with an old one stays unknown, and is never taken for the old one.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from inferledger.catalog.loader import Entry, load
from inferledger.errors import CatalogError

T = TypeVar("T")

_NUMBER = r"(?<![^\W_])(?<!\d[.,])(\d{1,9}(?:\.\d+)?)"
_END = r"(?![^\W_])"
_SIZE = re.compile(rf"{_NUMBER}[ -]*([mgt])(?:i?b(?:ytes?)?|i)?{_END}(?!/s)")
_NOT_ONE_SIZE = re.compile(r"\b(?:shared?|total)\b|(?:\b\d+|b) ?[x*\u00d7] ?\d|\b\d+ ?[/,-] ?\d+ ?[mgt]i?b")
_SIZE_IN_NAME = re.compile(rf"{_NUMBER} ?g(?:i?b)?{_END}")
_WATTS = re.compile(rf"(?:power[ -]?)?(?:(?:cap(?:ped)?|limit|tdp|tgp)\W*)?{_NUMBER} ?w(?:atts?)?{_END}(?: cap\b)?")
_COUNT = re.compile(r"\( ?x ?([1-9]\d{0,8}(?:x\d+)*) ?\)")
_MIG_PROFILE = re.compile(r"(?<![^\W_])(?:\d+x)?\d+g\.\d+gb")
_FRACTION = re.compile(r"\b1/[2-8]\b|\bhalf of\b|\bfraction(?:al)?\b")
_VGPU_PROFILE = re.compile(r"-(\d{1,3})[cq]$")
_CONJUNCTION = re.compile(r" \+|\+(?=\S)|&|\b(?:and|plus)\b")
_SEPARATOR = re.compile(rf"{_CONJUNCTION.pattern}|[,;/|]|\bwith\b")
_ASIDE = re.compile(r"(?<=\w) ?\(([^()]*)\)")
_NODE_GROUP = re.compile(r"^ ?\d+ nodes?:(.+?)(?:x\d+)? ?$")
_QUANTITY = re.compile(r"\d{1,2}x?")
_PART_NUMBER = re.compile(r"[a-z]+\d\w*|\d{3,}[a-z]?")
_CPU_NUMBER = re.compile(r"\d+[a-z]{0,3}\d?\+?|[eiwv]\d")
_GB_PER_UNIT = {"m": 1 / 1024, "g": 1.0, "t": 1024.0}

# Drivers report a tenth less than the nominal size, and data sheets count memory that is held in reserve.
_LEAST_MEMORY, _MOST_MEMORY = 0.89, 1.08


class Accelerator(msgspec.Struct, frozen=True):
    """What a system's `accelerator_model_name` says."""

    kind: Literal["none", "single", "mixed", "partition"]
    name: str | None = None
    known: bool = False
    short_name: str | None = None
    family: str | None = None
    is_vague: bool = False
    """Whether the text fits several variants of a product, and doesn't say which it is."""
    vendor: str | None = None
    model: str | None = None
    form_factor: str | None = None
    memory_gb: float | None = None
    power_cap_watts: float | None = None
    rated_watts: float | None = None
    stated_count: int | None = None
    caveat: str | None = None
    memory_conflict: str | None = None


class _Product(Entry, frozen=True):
    model: str
    short: str | None = None
    family: str | None = None
    match: tuple[str, ...] = ()
    also: str = ""
    form_factor: str | None = None
    memory_gb: float | None = None
    rated_watts: float | None = None
    editions: tuple[tuple[str, float], ...] = ()
    caveat: str | None = None


class _Words(Entry, frozen=True):
    placeholders: list[str]
    noise: str
    descriptive: str
    brands: str
    cpu: str
    cpu_details: str
    markers: list[str]
    synonyms: dict[str, str]
    vendors: dict[str, str]


class _File(Entry, frozen=True):
    words: _Words
    products: dict[str, dict[str, _Product]]


class _Variant(NamedTuple):
    """A product, with the words that a text must have (one of `phrases`) and those that it may have."""

    name: str
    vendor: str
    product: _Product
    phrases: tuple[frozenset[str], ...]
    optional: frozenset[str]


@lru_cache(maxsize=4096)
def identify_accelerator(
    declared: str | None, declared_memory: str | None = None, stated_watts: float | None = None
) -> Accelerator:
    """Identify a declared name. The memory and the watts choose between a product's variants where it doesn't."""
    trimmed = (declared or "").strip()
    text = _fold(trimmed)
    if _is_placeholder(text):
        return Accelerator(kind="none", known=True)
    devices = _listed_devices(text)
    if len(devices) > 1:
        return Accelerator(kind="mixed", name="mixed", known=all(device.known for device in devices))
    found = _identify_one(text, memory_gb(declared_memory), stated_watts)
    if found.known:
        return found
    return Accelerator(kind="none", known=True) if _is_cpu(text) else replace(found, name=trimmed)


def memory_gb(declared: str | None) -> float | None:
    """The one size in a declared capacity; None for no size, several sizes, a product of sizes or the host's memory."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _fold(declared or ""))
    if _NOT_ONE_SIZE.search(text):
        return None
    sizes = set()
    for number, unit in _SIZE.findall(text):
        size = float(number) * _GB_PER_UNIT[unit]
        sizes.add(float(round(size)) if unit == "m" and size >= 1 else size)
    return (sizes.pop() or None) if len(sizes) == 1 else None


def telling_words(declared: str) -> str:
    """A name without its vendor, product line, count and memory: ``AMD Instinct MI999X 512GB HBM4`` is ``MI999X``."""
    words = _file().words
    untelling = _vendor_words() | _words(f"{words.noise} {words.brands}")
    bare = re.sub(rf"\((?:r|tm)\)|[\u00ae\u2122]|{_COUNT.pattern}|{_SIZE_IN_NAME.pattern}", " ", declared, flags=re.I)
    return " ".join(word for word in re.split(r"[\s_-]+", bare) if not _words(word) <= untelling)


def _identify_one(text: str, declared_memory: float | None, stated_watts: float | None = None) -> Accelerator:
    """Read a text as one device. An unknown one has no name yet."""
    counts = _COUNT.findall(text)
    text, partition = _without_partition(_COUNT.sub(" ", text).strip())
    if partition:
        declared_memory = None  # Some systems give the slice's size there, and others the device's.
    watts = {float(number) for number in _WATTS.findall(text)}
    text = _WATTS.sub(" ", text)
    sizes = {float(number) for number in _SIZE_IN_NAME.findall(text)}
    words = _words(_SIZE_IN_NAME.sub(" ", text))

    unknown = Accelerator(
        kind="partition" if partition else "single",
        memory_gb=declared_memory,
        stated_count=int(counts[0]) if len(counts) == 1 and counts[0].isdecimal() else None,
    )
    variants = _choose(words, sizes, declared_memory)
    if not variants or len(watts) > 1:
        return unknown

    products = [variant.product for variant in variants]
    name = _shared_words(variant.name for variant in variants)
    notes = [marker for marker in _file().words.markers if _words(marker) <= words - _words(name)]
    rated_watts = _shared(product.rated_watts for product in products)
    for edition, edition_watts in products[0].editions if len(products) == 1 else ():
        if edition in notes or edition_watts in (*watts, stated_watts):
            notes, rated_watts = list(dict.fromkeys([edition, *notes])), edition_watts
    cap = _shared(watts - {rated_watts})
    notes += [f"{cap:g} W cap"] if cap else []
    notes += [partition] if partition else []
    memory = _shared(product.memory_gb for product in products)
    conflict = None
    if memory and declared_memory and not _fits(declared_memory, memory):
        conflict = f"The system declares {declared_memory:g} GB per accelerator, but {name} has {memory:g} GB."
    is_vague = len(products) > 1
    if is_vague:
        short_name = _with_notes(name.removeprefix(f"{variants[0].vendor} "), ["variant not stated", *notes])
    else:
        short_name = _with_notes(products[0].short or products[0].model, notes)
    return replace(
        unknown,
        name=_with_notes(name, notes),
        known=True,
        short_name=short_name,
        family=_shared(product.family for product in products),
        is_vague=is_vague,
        vendor=_shared(variant.vendor for variant in variants),
        model=_shared_words(product.model for product in products),
        form_factor=_shared(product.form_factor for product in products),
        memory_gb=memory if any(product.memory_gb for product in products) else declared_memory,
        power_cap_watts=cap,
        rated_watts=rated_watts,
        caveat=_shared(product.caveat for product in products),
        memory_conflict=conflict,
    )


def _with_notes(name: str, notes: Sequence[str]) -> str:
    return f"{name} ({', '.join(notes)})" if notes else name


def _without_partition(text: str) -> tuple[str, str | None]:
    """The device's own text, and a label for the part of it that was used, if only a part was."""
    profiles = _MIG_PROFILE.findall(text)
    if profiles or "mig" in _words(text):
        rest = re.sub(r"(?<![^\W_])mig(?![^\W_])", " ", _MIG_PROFILE.sub(" ", text))
        return rest, " ".join([*profiles, "MIG"])
    if fraction := _FRACTION.search(text):
        return text, fraction[0]
    # A vGPU profile's number is its memory in GB.
    profile = _VGPU_PROFILE.search(text)
    if profile and not _choose(_words(text), set(), None):
        rest = text[: profile.start()]
        if variants := _choose(_words(rest), set(), None):
            is_whole = all(variant.product.memory_gb == int(profile[1]) for variant in variants)
            return rest, None if is_whole else f"{profile[0][1:].upper()} vGPU"
    return text, None


def _choose(words: frozenset[str], sizes: set[float], declared_memory: float | None) -> list[_Variant]:
    """The variants that the text may mean. Several remain when nothing declared tells them apart."""
    explained: dict[_Variant, int] = {}
    for variant in _variants():
        phrases = [phrase for phrase in variant.phrases if phrase <= words and words - phrase <= variant.optional]
        if phrases and sizes <= {variant.product.memory_gb}:
            explained[variant] = max(len(words & (phrase | _words(variant.name))) for phrase in phrases)
    variants = list(explained)
    if declared_memory:
        exact = [variant for variant in variants if variant.product.memory_gb == declared_memory]
        close = [variant for variant in variants if _fits(declared_memory, variant.product.memory_gb)]
        variants = exact or close or variants
    best = max((explained[variant] for variant in variants), default=0)
    return [variant for variant in variants if explained[variant] == best]


def _fits(declared: float, nominal: float | None) -> bool:
    return nominal is not None and _LEAST_MEMORY <= declared / nominal <= _MOST_MEMORY


def _listed_devices(text: str) -> list[Accelerator]:
    """The distinct devices in a text that may be a list."""
    devices: dict[object, Accelerator] = {}
    unbroken = _ASIDE.sub(lambda aside: _SEPARATOR.sub(" ", aside[0]), text)
    for clause in _CONJUNCTION.split(unbroken):
        for position, part in enumerate(_SEPARATOR.split(clause)):
            device = _identify_one(_NODE_GROUP.sub(r"\1", part), None)
            if device.known:
                devices[device.name] = device
            elif _names_a_device(part, after_comma=position > 0):
                devices[_words(_COUNT.sub(" ", part))] = device
    if len(devices) <= 1:
        # A list may also stand in brackets, after a word such as "Heterogeneous".
        for aside in _ASIDE.findall(text):
            if len(known := [device for device in _listed_devices(aside) if device.known]) > 1:
                return known
    return list(devices.values())


def _names_a_device(part: str, *, after_comma: bool) -> bool:
    """Whether a part of a list that the catalog doesn't know is a device, and not a description of one."""
    words = _words(_COUNT.sub(" ", _WATTS.sub(" ", _SIZE.sub(" ", part)))) - _descriptive_words()
    own = [word for word in words - _vendor_words() if not _QUANTITY.fullmatch(word)]
    if not own or _is_cpu(part):
        return False
    if not after_comma:
        return True
    return bool(words & _vendor_words() or _COUNT.search(part)) or any(map(_PART_NUMBER.fullmatch, own))


def _is_placeholder(text: str) -> bool:
    words = _words(text)
    return not words or any(words == _words(placeholder) for placeholder in _file().words.placeholders)


def _is_cpu(text: str) -> bool:
    words, cpu = _words(text), _words(_file().words.cpu)
    rest = words - cpu - _words(_file().words.cpu_details)
    return bool(words & cpu) and all(_CPU_NUMBER.fullmatch(word) for word in rest)


def _shared(values: Iterable[T]) -> T | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _shared_words(names: Iterable[str]) -> str:
    first, *others = (name.split() for name in names)
    return " ".join(word for word in first if all(word in other for other in others))


def _fold(text: str) -> str:
    text = re.sub(r"(?i)\((?:r|tm)\)|[\u00ae\u2122\u200b\ufeff]", " ", text)
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    text = re.sub(r"\bmax[ -]q\b", "maxq", _fold(text))
    synonyms = _file().words.synonyms
    return frozenset(synonyms.get(word, word) for word in re.findall(r"[^\W_]+(?:\+(?!\w))?", text))


@cache
def _file() -> _File:
    return load("accelerators.toml", _File)


@cache
def _descriptive_words() -> frozenset[str]:
    words = _file().words
    return _words(" ".join([words.noise, words.descriptive, *words.markers]))


@cache
def _vendor_words() -> frozenset[str]:
    return _words(" ".join(vendor.split()[0] for vendor in _file().products))


@cache
def _variants() -> Sequence[_Variant]:
    words = _file().words
    variants = []
    for vendor, products in _file().products.items():
        for name, product in products.items():
            phrases = tuple(_words(phrase) for phrase in product.match or (product.model,))
            if not all(phrases):
                raise CatalogError(f"In accelerators.toml, {name} has an empty phrase. Give it words to match.")
            optional = [vendor, words.vendors.get(vendor, ""), name, product.also, product.form_factor or ""]
            allowed = _words(" ".join([*optional, words.noise, *words.markers]))
            variants.append(_Variant(f"{vendor} {name}", vendor, product, phrases, allowed))
    return variants
