"""The compiled simulation. Every rule takes the `world` record, and `tick` calls the systems in order."""
