"""Studies: analyses that simulate several scenarios, or that reach a verdict. They compute tables for the views."""
