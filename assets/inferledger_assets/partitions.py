"""One partition for each round."""

import dagster as dg

ROUNDS = dg.DynamicPartitionsDefinition(name="round")
ROUND_TAG = "dagster/partition"
