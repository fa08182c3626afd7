"""Seeded campaigns of faults against the product. docs/faults.md describes them."""
