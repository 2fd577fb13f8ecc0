"""What follows exactly from the rules for a starting state."""
