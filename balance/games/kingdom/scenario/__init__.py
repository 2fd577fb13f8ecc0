"""The parameters and tables of a kingdom."""
