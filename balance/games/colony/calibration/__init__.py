"""Recorded raids, and what they say of the model and of a colony."""
