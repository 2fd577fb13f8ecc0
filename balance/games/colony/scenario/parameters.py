"""Every parameter of a colony scenario, and the checks that span its tables."""

from collections.abc import Mapping
from typing import ClassVar, Self

from pydantic import model_validator

from balance.games.colony.scenario.battle import Battle, Defences
from balance.games.colony.scenario.builds import DATA, Build, build_named
from balance.games.colony.scenario.colony import MAX_NIGHTS, Colony, Growth, Recovery
from balance.games.colony.scenario.guards import Guards
from balance.games.colony.scenario.world import Players, Raiders, Rules, Server, World
from balance.scenario.migration import Migration
from balance.scenario.model import Scenario
from balance.scenario.parameters import chosen
from balance.scenario.validation import Conflict


class ColonyParameters(Scenario):
    game = "colony"
    _migration = Migration.read(DATA / "migration.toml")
    _featured: ClassVar[Mapping[str, str]] = {
        "server.raid_difficulty": "Raid difficulty",
        "server.max_raiders": "Raider cap",
        "server.average_nights": "Average nights between raids",
        "server.minimum_nights": "Minimum nights between raids",
        "world.difficulty": "World difficulty",
        "server.guard_damage": "Guards' damage",
        "colony.knights": "Knights",
        "colony.rangers": "Rangers",
        "guards.refit.armour": "Guards' armour",
    }

    nights: int = chosen(365, "The horizon.", "nights", (1, MAX_NIGHTS))
    server: Server = Server()
    world: World = World()
    players: Players = Players()
    colony: Colony = Colony()
    guards: Guards = Guards()
    raiders: Raiders = Raiders()
    defences: Defences = Defences()
    growth: Growth = Growth()
    battle: Battle = Battle()
    recovery: Recovery = Recovery()
    rules: Rules = Rules()

    @property
    def mod_build(self) -> Build:
        return build_named(self.rules.mod_version, self.world.minecraft)

    @model_validator(mode="after")
    def _check_founding_size(self) -> Self:
        if self.growth.from_founding and self.growth.citizens > self.colony.adults:
            raise Conflict(
                f"growth.citizens = {self.growth.citizens} is more than the {self.colony.adults} adults "
                "that the colony grows to.",
                "growth.citizens",
                "colony.citizens",
            )
        return self

    @model_validator(mode="after")
    def _check_growth_target(self) -> Self:
        colony, citizens, guards = self.colony, self.growth.to_citizens, self.growth.to_guards
        if citizens is not None and citizens < colony.citizens:
            raise Conflict(
                f"growth.to_citizens = {citizens} is fewer than the colony's {colony.citizens} citizens.",
                "growth.to_citizens",
                "colony.citizens",
            )
        if citizens is not None and guards is not None:
            most = colony.guards + citizens - colony.citizens
            if not colony.guards <= guards <= most:
                raise Conflict(
                    f"growth.to_guards = {guards} is not allowed: give {colony.guards} to {most}, "
                    "since new guards come from the new citizens.",
                    "growth.to_guards",
                    "growth.to_citizens",
                )
        return self
