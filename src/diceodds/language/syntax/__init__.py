"""A program as it was typed: its grammar, its tree, and what is said about its text."""
