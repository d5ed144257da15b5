"""Processes that go from state to state until they end: fights and loops."""
