"""The one rule that depends on the name under which a round is built."""

import re

import great_expectations.expectations as gxe

from inferledger.catalog.rounds import known_rounds
from inferledger.schema import RESULTS
from inferledger_expectations.rule import Rule


def naming_rule(round_name: str) -> Rule:
    own_number = re.escape(round_name.removeprefix("v"))
    own_ids = gxe.ExpectColumnValuesToNotMatchRegex(
        column="public_id", regex=rf"^v?(?!{own_number}-)[0-9]+\.[0-9]+-", mostly=0.5
    )
    wrong_round = f"the public ids are those of another round than {round_name}; check --repo or INFERLEDGER_REPO"
    return Rule(
        "round_is_as_named",
        "Most public ids are not of another round. A round that the catalog doesn't know may have any.",
        RESULTS,
        published={wrong_round: own_ids} if round_name in known_rounds() else {},
    )
