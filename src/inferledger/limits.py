"""Bounds on what is read. Each is far above anything upstream holds; docs/limits.md lists them."""

MAX_FILE_BYTES = 256 * 2**20
MAX_SMALL_FILE_BYTES = 32 * 2**20
"""For every file but detail logs, power readings and a round's own table."""
MAX_TABLE_BYTES = 128 * 2**20
MAX_TABLE_VALUES = 5_000_000
MAX_LINE_BYTES = 64 * 2**20
MAX_LINES = 5_000_000
MAX_VALUE_CHARACTERS = 65_536
MAX_PROBLEMS = 1_000
MAX_JSON_DEPTH = 64
MAX_JSON_VALUES = 1_000_000
MAX_TREE_PATHS = 3_000_000
MAX_CONFIGURATION_BYTES = 2**20
"""For YAML, Python and a README."""
MAX_CONFIGURATION_DEPTH = 64
MAX_CONFIGURATION_VALUES = 50_000
MAX_CONFIGURATION_NUMBER = 10**20
MAX_FLAGS = 200
MAX_CURVE_LIST_ITEMS = 16
"""For an Endpoints point's types of node, accelerators in one, switches and accuracy scores."""
MAX_CURVE_COUNT = 5_000_000
