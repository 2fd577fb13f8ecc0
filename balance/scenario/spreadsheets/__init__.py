"""From CSV or a workbook to a patch, for any game that has tables."""
