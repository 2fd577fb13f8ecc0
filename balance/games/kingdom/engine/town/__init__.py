"""Buildings, workers and gold, and the scripted player who manages them."""
