"""The colony's own computations: advice, replays, validation and a server's outlook."""
