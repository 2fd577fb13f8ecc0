"""Attacks, abilities, damage and deaths."""
