"""Advice: the sequence of moves that improves a metric most."""
