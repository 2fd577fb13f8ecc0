"""Reports in HTML, Markdown, JUnit XML, JSON and the terminal.

Each game has a module here with `findings(result)`, `sections(result)`, and `RUN_COLUMNS` and `BADNESS` for
the table of notable runs.
"""
