"""The dice language: `syntax` reads a program, `analysis` plans it, and `run` works it out."""
