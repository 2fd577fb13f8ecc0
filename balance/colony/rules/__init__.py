"""The mod's documented rules. The simulator compiles these functions, and the forecast calls them as they are."""
