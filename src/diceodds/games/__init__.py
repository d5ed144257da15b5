"""One folder for each game, with its rules, its questions and its roster."""
