"""The kingdom's side of the studies: advice and replays."""
