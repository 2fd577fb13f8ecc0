"""A grid of scenarios."""
