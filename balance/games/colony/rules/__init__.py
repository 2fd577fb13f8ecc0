"""The mod's rules as functions. The simulator compiles them with Numba, and the forecast calls them as Python."""
