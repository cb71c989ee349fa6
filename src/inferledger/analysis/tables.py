"""Only ``inferledger_assets.comparisons`` still imports this. Delete it with that import."""

from inferledger.derived import derived_tables

__all__ = ["derived_tables"]
