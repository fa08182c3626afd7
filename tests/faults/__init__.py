"""Seeded campaigns of faults against the product. docs/internals/faults.md describes them."""
