"""What ``workspace.yaml`` loads."""

import warnings

import dagster as dg

# Checks for each partition are a preview feature, and would warn once for every rule.
warnings.filterwarnings("ignore", category=dg.PreviewWarning)

from inferledger_pipelines.deployment import deployment  # noqa: E402

defs = deployment()
