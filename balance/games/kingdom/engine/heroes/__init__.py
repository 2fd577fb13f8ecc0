"""How heroes are recruited, grow and decide what to do."""
