"""One module for each output format. None knows a game: each reads only the parts of a Report."""
