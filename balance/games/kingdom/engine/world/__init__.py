"""The world record and what all systems share: the map, units, the level, random events and statistics."""
