"""The paired difference between two scenarios."""
