"""A MineColonies colony in Mesa, written from the rules and sharing no code with `balance`."""
