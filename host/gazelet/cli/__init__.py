"""The `gazelet` command."""
