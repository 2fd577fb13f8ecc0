"""Declaring parameters, under the import path that earlier manuals gave."""

from balance.scenario.parameters import Group, assumed, chosen, documented

__all__ = ["Group", "assumed", "chosen", "documented"]
