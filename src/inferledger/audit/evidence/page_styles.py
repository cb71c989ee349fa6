"""The styles in a pack's page. They are the explorer's, which go on changing after the pack is written.

A style sheet can hide a caution or add a word, so a pack is not free to bring its own. It may have any sheet that
inferledger has written, and those are known by their hashes.
"""

from pathlib import Path

from inferledger.release.manifest import sha256
from inferledger.styles import document_styles

WRITTEN_STYLES = Path(__file__).with_name("written_styles.txt")


def styles_for(page: bytes) -> str:
    """The styles to make this page again with: its own if inferledger wrote them, and otherwise today's."""
    own = page.partition(b"<style>")[2].partition(b"</style>")[0]
    was_written = sha256(own) in WRITTEN_STYLES.read_text(encoding="utf-8").splitlines()
    return own.decode() if was_written else document_styles()
