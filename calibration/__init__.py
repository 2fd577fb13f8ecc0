"""The real raids to which the colony's battle model is fitted, and the script that fits it."""
