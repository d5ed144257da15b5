"""Pools of dice, and the methods that find the odds of their statistics."""
