"""A reduced Wayward Crown kingdom in Mesa, written from the rules and sharing no code with `balance`."""
