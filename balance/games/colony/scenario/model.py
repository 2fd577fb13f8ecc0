"""A colony scenario: its parameters, the values that follow from others, and its warnings."""

from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, Self

from balance.core.errors import brief, suggest
from balance.core.formatting import listed
from balance.core.keys import flatten
from balance.games.colony.rules.guards import JOBS, RESEARCH_LINES
from balance.games.colony.scenario.builds import DEFAULT_BUILD, Build
from balance.games.colony.scenario.parameters import ColonyParameters
from balance.games.colony.scenario.server_keys import SERVER_FILE, ServerSource, read_entries
from balance.scenario.model import provenance, show_value
from balance.scenario.origins import Note, Origin

VERSION = "rules.mod_version"


class ColonyScenario(ColonyParameters):
    @classmethod
    def build(
        cls,
        values: Mapping[str, Any],
        *,
        name: str = "",
        origins: Mapping[str, str] | None = None,
        notes: Iterable[str] = (),
        files: Mapping[str, Origin] | None = None,
    ) -> Self:
        """Validate dotted `values`, and bring those that follow from others up to date."""
        notes = tuple(notes)
        given = super().build(values, name=name, origins=origins, notes=notes, files=files)
        current, defaults = given.values(), given._defaults()
        if origins is None:  # whatever was given is then meant, and must stay so in any copy
            meant = [key for key in flatten(values) if key in defaults and current[key] != defaults[key]]
            origins = dict.fromkeys(meant, "given")
        following = given._taken_from_files() | {
            key: one for key, one in defaults.items() if key not in origins
        }
        replaced = dict.fromkeys(given._replaced_research())
        kept = {key: origin for key, origin in origins.items() if key not in replaced}
        if kept == given.origins and all(current[key] == value for key, value in following.items()):
            return given
        return super().build(
            current | following | replaced, name=name, origins=kept, notes=notes, files=files
        )

    @property
    def named_build(self) -> Build | None:
        """The build, if the user or a save names it. The default is only our choice."""
        return self.mod_build if VERSION in self.origins or self.rules.mod_version != DEFAULT_BUILD else None

    def _defaults(self) -> dict[str, Any]:
        """The defaults that depend on other keys."""
        rules = self.mod_build.rules
        founders = self._taken_from_files().get("server.initial_citizens", self.server.initial_citizens)
        return {
            "rules.horde_spread": rules["horde_spread"],
            "colony.step": rules["first_step"],
            "growth.citizens": max(1, min(founders, self.colony.adults))
            if self.growth.from_founding
            else founders,
        }

    def _rules_in_use(self) -> str:
        """Name the build that is played, how that is known, and what is not sure of its rules."""
        build, origin = self.mod_build, self.origins.get(VERSION)
        how = f"as {VERSION} names it" if self.named_build else f"by default ({VERSION})"
        if origin:
            how = f"from the {origin}" if origin.kind == "saved" else f"as set by {origin}"
        return " ".join([f"Rules: MineColonies {build.name}, era {build.era}, {how}.", *build.caveats])

    def _following(self) -> Iterable[str]:
        return (*(() if self.named_build else (VERSION,)), *self._defaults())

    def _taken_from_files(self) -> dict[str, Any]:
        """What this build takes from server files, for the keys that nothing has overridden."""
        sources = {key: origin for key, origin in self.origins.items() if isinstance(origin, ServerSource)}
        values: dict[str, Any] = {}
        for source in dict.fromkeys(sources.values()):
            reading = read_entries(source.entries, self.named_build)
            taken = {f"server.{setting}": value for setting, value in reading.values.items()}
            values |= {key: value for key, value in taken.items() if sources.get(key) == source}
        return values

    def _replaced_research(self) -> list[str]:
        """A tier that the user sets replaces the lines of a save."""
        origins = self.origins
        if (tier := origins.get("guards.research_tier")) is None or not tier.is_users:
            return []
        keys = (f"guards.research.{line}" for line in RESEARCH_LINES if line != "arrows")
        return [key for key in keys if key in origins and origins[key].kind == "saved"]

    def _warnings(self) -> Iterator[str]:
        yield from super()._warnings()
        source = provenance(self).files.get(SERVER_FILE)
        if isinstance(source, ServerSource):
            yield from (note.about(source) for note in read_entries(source.entries, self.named_build).notes)
        yield from self._against_the_build()
        yield from self._overridden_guard_values()
        carried = {item.item for guard in self.guards.roster for item in guard.stand_ins}
        for entry in self.guards.gear if carried else ():
            if not any(fnmatchcase(item, entry.item) for item in carried):
                yield f"guards.gear: no guard carries {brief(entry.item)}. {suggest(entry.item, sorted(carried))}"
        growth, roster = self.growth, self.origins.get("guards.roster")
        if growth.from_founding and roster and roster.kind == "saved":
            yield (
                f"growth.nights starts the saved colony afresh from {growth.citizens} citizens. "
                "Set growth.to_citizens to grow it on from its present size."
            )
        if (growth.to_citizens or 0) > self.server.max_citizens:
            yield f"The colony stops short of growth.to_citizens, at server.max_citizens ({self.server.max_citizens})."

    def _against_the_build(self) -> Iterator[str]:
        name, rules = self.mod_build.name, self.mod_build.rules
        usual = dict(type(self.rules)()) | {
            "horde_spread": rules["horde_spread"],
            "mod_version": self.rules.mod_version,
        }
        for key, value in self.rules if self.named_build else ():
            if value != usual[key]:
                pinned, own = show_value(value), show_value(usual[key])
                yield f"rules.{key} is pinned at {pinned}, and wins over the {own} of {name}."
        jobs = [key for key in ("huscarls", "marksmen", "cavalry") if getattr(self.colony, key)]
        if jobs and not rules["new_guards"]:
            yield f"{name} has no {listed(jobs, 'or')}: they are played as in era F. Set {VERSION} for all its rules."
        fewest = (
            rules["fewest_citizens"]
            if self.named_build and "fewest_citizens" not in self.mod_build.unsure
            else 25
        )
        origin = self.origins.get("server.max_citizens")
        if self.server.max_citizens < fewest and not isinstance(origin, ServerSource):
            yield f"server.max_citizens is played as {self.server.max_citizens}, but {name} would raise it to {fewest}."

    def _overridden_guard_values(self) -> Iterator[Note]:
        """Warn of each `guards.*` value that the user set, but that a refit or the save's roster overrides."""
        roster = self.guards.roster
        covered = (
            bool(roster)
            and self.growth.to_citizens is None
            and all(
                count <= sum(guard.job == job for guard in roster)
                for job, count in zip(JOBS, self.colony.guards_by_job, strict=True)
            )
        )
        for name in ("skill", "sword", "armour", "tower_share", "tower_level", "barracks_level"):
            origin = self.origins.get(key := f"guards.{name}")
            is_default = getattr(self.guards, name) == type(self.guards).model_fields[name].default
            if not (origin and origin.is_users) or (
                is_default and not roster
            ):  # an exported file sets every key
                continue
            refit = f"guards.refit.{name}"
            if getattr(self.guards.refit, name, None) is not None:
                yield Note(f"{key} has no effect, because {refit} overrides it.", [key])
            elif covered:
                remedy = refit if hasattr(self.guards.refit, name) else "guards.roster = []"
                cause = "the save describes every guard"
                yield Note(f"{key} has no effect, because {cause}. Set {remedy} to change them all.", [key])
