"""The compiled simulation. Every rule takes the `world` record; `tick` holds the order in which they run."""
