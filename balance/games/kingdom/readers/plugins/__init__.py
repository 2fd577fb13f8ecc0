"""Wayward Crown plugins, read as the manual describes them."""
