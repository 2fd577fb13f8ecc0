"""Readers for a designer's files: spreadsheets and plugins."""
