"""Which parameters move a metric."""
