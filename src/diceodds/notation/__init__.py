"""The dice language: parse, resolve, plan and evaluate."""
