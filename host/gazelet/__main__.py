"""`python -m gazelet`."""

from gazelet.cli.main import main

main()
