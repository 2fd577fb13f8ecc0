"""What everything shares: errors, random streams, compiling, records, formatting and files."""
