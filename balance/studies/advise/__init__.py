"""What to do next: the moves that help most, in order."""
