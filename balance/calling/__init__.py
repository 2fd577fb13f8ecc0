"""Calling a user's code or program, here or in other processes. A worker imports only this, so it starts quickly."""
