"""The strip as a sheet to print."""
