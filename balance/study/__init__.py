"""Running scenarios: batches and workers, stored results, and the studies built on them."""
