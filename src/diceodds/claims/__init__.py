"""Printed odds, and whether exact values agree with them."""
