"""Comparing recorded raids with the model, and estimating a colony's own parameters from them."""
