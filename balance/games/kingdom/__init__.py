"""Wayward Crown: monsters, lairs and raids against a town that builds and fights back."""
