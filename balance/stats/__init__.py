"""Estimates and their intervals: arrays in, small results out."""
