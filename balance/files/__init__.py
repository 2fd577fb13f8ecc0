"""From the files that users have to one validated scenario."""
