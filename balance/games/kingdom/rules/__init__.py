"""Constants and formulas shared by the engine, the forecast and the scenario."""
