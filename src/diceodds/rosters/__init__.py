"""Named profiles in a TOML file, and the questions that are asked of them by name."""
