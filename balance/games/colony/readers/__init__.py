"""The mod's files: server settings and world saves."""
