"""The currencies that may stand beside a price. They are only labels: nothing is converted."""

import re

_CODES = (
    "AED ARS AUD BRL CAD CHF CLP CNY CZK DKK EUR GBP HKD HUF IDR ILS INR ISK JPY KRW MXN MYR NGN NOK NZD PHP PLN QAR "
    "RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
_SHARED_SIGNS = {
    "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"},
    "¥": {"JPY", "CNY"},
    "KR": {"SEK", "NOK", "DKK"},
}
_SPELLINGS = {
    **{name.lower(): name for name in (*_CODES.split(), *_SHARED_SIGNS)},
    "€": "EUR",
    "euro": "EUR",
    "euros": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "₪": "ILS",
    "rmb": "CNY",
    "us$": "USD",
    "c$": "CAD",
    "ca$": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "nz$": "NZD",
    "hk$": "HKD",
    "r$": "BRL",
    "s$": "SGD",
    "nt$": "TWD",
    "mx$": "MXN",
    "cn¥": "CNY",
    "jp¥": "JPY",
    "dollar": "$",
    "dollars": "$",
}
_WORD_OR_SIGN = re.compile(r"[a-z]*[$¥]|[a-z]+|[€£₹₩₪]")


def currency_called(text: str) -> str | None:
    """An ISO code or, for a sign that several currencies share, the sign."""
    return _SPELLINGS.get(text.lower())


def without_currencies(text: str, gap: str = " ") -> tuple[str, set[str]]:
    """The text in lower case with ``gap`` in place of each currency, and those currencies."""
    text = text.lower()
    found = {_SPELLINGS[word] for word in _WORD_OR_SIGN.findall(text) if word in _SPELLINGS}
    return _WORD_OR_SIGN.sub(lambda word: gap if word[0] in _SPELLINGS else word[0], text), found


def most_exact(currencies: set[str]) -> list[str]:
    """Without a shared sign that one of the codes explains, as ``CAD`` does ``$``."""
    return sorted(name for name in currencies if not currencies & _SHARED_SIGNS.get(name, set()))
