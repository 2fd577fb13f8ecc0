"""The presentation of results: for each study, its `Page` and its figures.

A view reads the tables that its study computed, and never simulates. It imports Matplotlib only while drawing.
"""
