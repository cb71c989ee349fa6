"""Dagster assets and checks. Each one only wires a step of ``inferledger.build`` into the graph."""
