"""Comparing playtests with a simulation, and fitting parameters to them."""
