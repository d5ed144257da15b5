"""One module or package for each system: its rules, then its questions."""
