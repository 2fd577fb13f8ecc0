"""The mod's documented rules. The simulator compiles them, and the forecast calls them as they are."""
