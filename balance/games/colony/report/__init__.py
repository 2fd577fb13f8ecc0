"""The colony's pages, sentences and figures."""
