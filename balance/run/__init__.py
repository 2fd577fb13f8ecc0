"""Simulating a scenario's runs, storing them, and summarising them."""
