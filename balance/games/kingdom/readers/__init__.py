"""A designer's files."""
