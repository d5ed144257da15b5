"""AnyDice's language, run on the engine. AnyDice is by Jasper Flick."""
