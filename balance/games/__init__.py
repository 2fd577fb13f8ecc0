"""The built-in games. Neither imports the other, and shared code imports neither."""
