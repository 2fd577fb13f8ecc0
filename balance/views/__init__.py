"""The presentation of results: for each study, its terminal sections, its page and its figures.

A view reads the tables that its study computed, and never simulates.
"""
