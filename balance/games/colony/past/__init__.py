"""Raids that really happened: reading them, fighting them again, and holding them against the rules."""
