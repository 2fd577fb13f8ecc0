"""Blocks of text, tables and figures, and their writers: HTML, terminal, Markdown, JSON and CSV."""
