"""The scenario's base class, under the import path that earlier manuals gave."""

from balance.scenario.model import Scenario

__all__ = ["Scenario"]
