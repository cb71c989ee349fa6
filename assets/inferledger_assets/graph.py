"""Every asset and check of a build, listed once."""

from inferledger_assets.comparisons import comparison_tables
from inferledger_assets.release import release
from inferledger_assets.rounds import curated_tables, parsed_files, round_checks, source_snapshot

ROUND_ASSETS = [source_snapshot, parsed_files, curated_tables]
RELEASE_ASSETS = [comparison_tables, release]
CHECKS = [round_checks]
