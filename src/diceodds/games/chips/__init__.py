"""Chip-draw activation: a chip in the cup for each unit, drawn without replacement."""
