"""A release as one web page that needs nothing else."""

from inferledger.report.page import write_report

__all__ = ["write_report"]
