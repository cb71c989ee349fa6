"""The explorer's styles, as the two pages that run no script have them: the downloads and a pack's page."""

from importlib.resources import files
from urllib.parse import quote

_WEB = files("inferledger") / "report" / "web"
_SHARED = ("1-page.css", "2-cards.css", "6-tables.css", "7-narrow.css", "8-print.css")


def document_styles() -> str:
    """The logo is in here, so that a new one changes no pack's markup."""
    sheets = [*(_WEB / "styles" / name for name in _SHARED), _WEB / "document.css"]
    logo = quote((_WEB / "logo.svg").read_text(encoding="utf-8").strip())
    logo_rule = f':root {{ --logo: url("data:image/svg+xml,{logo}"); }}\n'
    return "\n".join([*(sheet.read_text(encoding="utf-8") for sheet in sheets), logo_rule])
