import json
import re

import polars as pl

from inferledger.release.parquet import to_parquet
from inferledger.schema import Column, Table
from support.cli import run
from support.releases import republish


def test_both_pages_embed_the_metadata_with_its_creator_and_licence(four, tmp_path):
    table = Table("extra", "It says </script> too.", ("a",), (Column("a", "int64", "A number."),))
    republish(four, extra=to_parquet(table, pl.DataFrame({"a": [1]})))
    run("export", "site", "--dataset", four, "--out", site := tmp_path / "site")
    metadata = json.loads((site / "croissant.json").read_text())
    assert (metadata["creator"]["name"], metadata["license"]) == (
        "inferledger",
        "https://www.apache.org/licenses/LICENSE-2.0",
    )
    for page in ("index.html", "downloads.html"):
        (embedded,) = re.findall(r'<script type="application/ld\+json">(.*?)</script>', (site / page).read_text())
        assert json.loads(embedded) == metadata
