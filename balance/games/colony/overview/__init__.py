"""A whole server on one page: its colonies side by side, and the settings that suit them."""
