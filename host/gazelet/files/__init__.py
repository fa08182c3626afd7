"""Atomic writes, and reading CSV and JSON."""
