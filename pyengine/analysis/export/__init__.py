"""Captures in the formats that other tools read. Each comes as pieces of text, to be streamed."""

from pyengine.analysis.export.table import csv_table
from pyengine.analysis.export.trace import chrome_trace

__all__ = ["chrome_trace", "csv_table"]
