"""Values as people read them, in a terminal or a notebook."""


def plain_value(value: object) -> str:
    """Floats keep the six digits that the logs have, and at least their whole part."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and abs(value) >= 1e5:
        return f"{value:,.0f}"
    if isinstance(value, int | float):
        return f"{value:,.6g}" if isinstance(value, float) else f"{value:,}"
    return str(value)


def four_digits(figure: float) -> str:
    """Or the whole part, where that is longer."""
    return f"{figure:,.0f}" if abs(figure) >= 1000 else f"{figure:,.4g}"


def change_in_percent(ratio: float) -> str:
    return f"{ratio - 1:+,.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def hardware(count: int | None, accelerator: str | None) -> str:
    if accelerator is None:
        return "no accelerator"
    return f"{count:,} x {accelerator}" if count else accelerator
