"""The search for settings that meet targets."""
