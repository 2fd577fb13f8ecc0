"""The parameters of a colony."""
