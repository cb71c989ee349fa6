"""Proving a published number: its lineage, its verification, and evidence to hand over."""
