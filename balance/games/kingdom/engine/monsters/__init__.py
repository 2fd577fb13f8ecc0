"""Where monsters come from, and how they move."""
