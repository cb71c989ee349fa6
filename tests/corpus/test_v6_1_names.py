"""The names and counts of every system in v6.1's table, each given one made-up result."""

import csv

from inferledger.demo.logs import Run
from support.corpus import corpus
from support.trees import curate, result


def test_every_system_is_known_and_counted_as_the_table_counts_it():
    rows = list(csv.DictReader((corpus() / "v6.1-systems.csv").read_text().splitlines()))
    files, totals = {}, {}
    for index, row in enumerate(rows):
        home = f"{row['Division']}/{row['Organization']}"
        total = totals[f"v6.1/{home}/{row['Platform']}"] = int(row["total_accelerators"])
        files |= result(
            f"{home}/results/{row['Platform']}/resnet/Offline",
            Run("Offline", (100 + index / 100) * max(total, 1)),
            accelerator=row["accelerator_model_name"],
            per_node=row["accelerators_per_node"],
            nodes=row["number_of_nodes"],
            system_name=row["SystemName"],
        )
    tables = curate(files, "v6.1")
    systems = tables["systems"]
    assert dict(systems.select("system_key", "accelerator_count").rows()) == totals
    assert not {"accelerator_unknown", "accelerator_count_doubtful"} & set(tables["findings"]["code"])
    assert systems["organization"].str.split(" + ").list.explode().n_unique() == 30
