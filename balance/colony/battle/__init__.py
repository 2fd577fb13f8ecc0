"""Our model of one raid: unit by unit in half-second steps, with arrival times in place of a map."""
