"""One partition for each round."""

import dagster as dg

from inferledger.rounds import is_round

ROUNDS = dg.DynamicPartitionsDefinition(name="round")
ROUND_TAG = "dagster/partition"


def round_names(instance: dg.DagsterInstance) -> list[str]:
    """Anyone may add a partition in the UI, under any name."""
    return list(filter(is_round, instance.get_dynamic_partitions(str(ROUNDS.name))))
