"""Signs that an open result ran another model than the reference."""

import re
from functools import cache, lru_cache

from inferledger.catalog.loader import Entry, load
from inferledger.catalog.spellings import affirmed

_LONGEST = 500
_CLAUSE_END = re.compile(r";|\. ")
_NAME = re.compile(r"[\w.-]+")
_ON_THE_HUB = re.compile(r"(?:huggingface|hf)\.co/[\w.-]+/(?!(?:tree|blob|resolve)\b)([\w.-]+)")
_REPOSITORY = re.compile(r"^(?!(?:build|code|data|models?|weights|checkpoints?)/)[\w-]+/(\w+-[\w.-]+)$")
"""A hub's ``publisher/Name-7B``, as against a relative path."""
_SPACE_IN_A_NAME = re.compile(r"(?<=\w) (?=[A-Za-z]?\d)")
_EXTENSION = re.compile(r"\.(?:onnx|pb|pth?|bin|xml|tar|t?gz|zip|gguf|safetensors|tflite|ckpt)\b.*", re.IGNORECASE)


class _Prose(Entry, frozen=True):
    changed: str
    perhaps_changed: str
    the_model: str
    compressed: str
    quantised: str


class _File(Entry, frozen=True):
    prose: _Prose
    changes: str
    editions: str
    other_models: dict[str, str]
    reference: dict[str, str]


@cache
def _file() -> _File:
    return load("model_variants.toml", _File)


@lru_cache(maxsize=4096)
def change_named_in(text: str) -> str | None:
    """The words of a text, such as ``DepthPruned``, that say that the model was changed."""
    words = re.findall(r"[^\W_]+", text[:_LONGEST])
    changes = [word for word in words if re.fullmatch(_file().changes, word.lower()) and word.lower() in affirmed(text)]
    return " ".join(dict.fromkeys(changes)) or None


@lru_cache(maxsize=4096)
def change_stated_in(text: str, *, is_of_weights: bool) -> str | None:
    """The clause of a text that says that the model was changed. ``is_of_weights`` where the field is about them."""
    prose = _file().prose
    for clause in _CLAUSE_END.split(affirmed(text)):
        is_compressed = _has_words(prose.compressed, clause) and not _has_words(prose.quantised, clause)
        may_be_changed = is_compressed or _has_words(prose.perhaps_changed, clause)
        is_of_model = is_of_weights or _has_words(prose.the_model, clause)
        if _has_words(prose.changed, clause) or (may_be_changed and is_of_model):
            return clause.strip()
    return None


def _has_words(pattern: str, clause: str) -> bool:
    return re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", clause) is not None


@lru_cache(maxsize=4096)
def other_model_in(weights: str, benchmark_family: str) -> str | None:
    """The model that the weights name, if it is not the benchmark's own."""
    reference = _file().reference.get(benchmark_family)
    if reference is None:
        return None
    others = []
    for name in _model_names(_SPACE_IN_A_NAME.sub("-", weights[:_LONGEST]), benchmark_family):
        if re.search(reference, _squashed(name)) and not _is_changed(name):
            return None
        if not _squashed(benchmark_family).startswith(_squashed(name)):  # A bare "llama3" settles nothing.
            others.append(name)
    return max(others, key=len, default=None)


def _model_names(weights: str, benchmark_family: str) -> list[str]:
    """The parts of the text that are surely a model's name, and not just a file's or a publisher's."""
    known = "|".join(pattern for family, pattern in _file().other_models.items() if family in ("*", benchmark_family))
    repositories = _ON_THE_HUB.findall(weights) + _REPOSITORY.findall(weights)
    names = [name for name in repositories if _has_digit(name) and not _EXTENSION.search(name)]
    for name in _NAME.finditer(weights):
        is_publisher = weights.startswith("/", name.end()) and not _has_digit(name[0])
        is_prose = name[0].isalpha() and " " in weights
        if (re.match(known, name[0], re.IGNORECASE) or _is_changed(name[0])) and not is_publisher and not is_prose:
            names.append(_EXTENSION.sub("", name[0]).rstrip("."))
    return names


def _is_changed(name: str) -> bool:
    return bool(change_named_in(name) or re.search(_file().editions, name, re.IGNORECASE))


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
