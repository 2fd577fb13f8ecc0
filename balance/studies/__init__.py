"""Questions that take several scenarios, or a verdict. Each study has a folder."""
