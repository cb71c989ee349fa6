import pytest

from inferledger.catalog.availability import availability


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("available", "available"),
        (" Available ", "available"),
        ("on-premise", "available"),
        ("Preview", "preview"),
        ("RDI", "rdi"),
        ("Research, Development, or Internal", "rdi"),
        ("not available", None),
        ("unavailable", None),
        ("available, preview", None),
        ("N/A", None),
        ("", None),
        (None, None),
    ],
)
def test_availability(declared, expected):
    assert availability(declared) == expected
