"""What the engine, the forecast and the scenario share."""
