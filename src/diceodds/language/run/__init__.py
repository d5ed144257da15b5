"""A plan compiled to calls on the engine."""
