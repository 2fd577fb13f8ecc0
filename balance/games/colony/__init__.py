"""MineColonies: raids on a colony, night by night."""
