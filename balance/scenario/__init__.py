"""Declaring parameters, validating their values, and knowing where each came from."""
