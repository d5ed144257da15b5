"""`python -m diceodds`."""

from diceodds.cli import main

main()
