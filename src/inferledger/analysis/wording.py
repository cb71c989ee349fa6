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
