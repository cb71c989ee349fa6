"""Running unattended: looking at the source, and deciding which rounds to build. Dagster only carries that out."""
