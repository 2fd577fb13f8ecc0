"""A colony scenario: its parameters, the values that follow from others, and its warnings."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, Self, TypeVar

from balance.core.errors import brief, suggest
from balance.core.formatting import listed
from balance.core.keys import flatten, nest
from balance.games.colony.rules.guards import JOBS, RESEARCH_LINES
from balance.games.colony.scenario.builds import DEFAULT_BUILD, Build
from balance.games.colony.scenario.parameters import ColonyParameters
from balance.games.colony.scenario.server_keys import SERVER_FILE, read_entries
from balance.scenario.model import show_value
from balance.scenario.origins import Note, Origin, SourceFile
from balance.scenario.parameters import Group

VERSION = "rules.mod_version"
G = TypeVar("G", bound=Group)


def _updated(group: G, changes: Mapping[str, Any]) -> G:
    """Copy a group with nested `changes`, without validating them."""
    return group.model_copy(
        update={
            name: _updated(getattr(group, name), value) if isinstance(value, dict) else value
            for name, value in changes.items()
        }
    )


class ColonyScenario(ColonyParameters):
    @classmethod
    def build(
        cls,
        values: Mapping[str, Any],
        *,
        name: str = "",
        origins: Mapping[str, Origin] | None = None,
        notes: Iterable[Note | str] = (),
        files: Iterable[SourceFile] = (),
    ) -> Self:
        """Validate dotted `values`, and then fill in those that follow from others, which need no validation."""
        scenario = super().build(values, name=name, origins=origins, notes=notes, files=files)
        defaults = scenario._defaults()
        if origins is None:  # record given values as explicit, so that a copy does not reset them to defaults
            meant = [key for key in flatten(values) if key in defaults and scenario[key] != defaults[key]]
            origins = dict.fromkeys(meant, Origin("given"))
        replaced = dict.fromkeys(scenario._replaced_research())
        unset = {key: value for key, value in defaults.items() if key not in origins}
        complete = _updated(scenario, nest(scenario._taken_from_files() | unset | replaced))
        kept = {key: origin for key, origin in origins.items() if key not in replaced}
        complete._provenance = replace(scenario._provenance, origins=kept)
        return complete

    @property
    def server_file(self) -> SourceFile | None:
        """The topmost server file that the scenario was read from. Its content is a tuple of `FileEntry`."""
        return next(reversed(self._provenance.files_of(SERVER_FILE)), None)

    def is_from_server_file(self, key: str) -> bool:
        origin = self._provenance.origins.get(key)
        return any(file.origin == origin for file in self._provenance.files_of(SERVER_FILE))

    @property
    def named_build(self) -> Build | None:
        """The build, if the user or a save names it, and None if it is merely the default."""
        return (
            self.mod_build
            if VERSION in self._provenance.origins or self.rules.mod_version != DEFAULT_BUILD
            else None
        )

    def _defaults(self) -> dict[str, Any]:
        """Work out the defaults that depend on other parameters."""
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
        """Name the build that is simulated, how that is known, and which of its rules are uncertain."""
        build, origin = self.mod_build, self._provenance.origins.get(VERSION)
        how = f"as {VERSION} names it" if self.named_build else f"by default ({VERSION})"
        if origin:
            how = f"from the {origin}" if origin.kind == "saved" else f"as set by {origin}"
        return " ".join([f"Rules: MineColonies {build.name}, era {build.era}, {how}.", *build.caveats])

    def _following(self) -> Iterable[str]:
        return (*(() if self.named_build else (VERSION,)), *self._defaults())

    def _taken_from_files(self) -> dict[str, Any]:
        """Interpret the server files for this build, for the keys that nothing has overridden."""
        origins, values = self._provenance.origins, dict[str, Any]()
        for file in self._provenance.files_of(SERVER_FILE):
            reading = read_entries(file.content, self.named_build)
            taken = {f"server.{setting}": value for setting, value in reading.values.items()}
            values |= {key: value for key, value in taken.items() if origins.get(key) == file.origin}
        return values

    def _replaced_research(self) -> list[str]:
        """List the saved research lines that are discarded because the user has set `guards.research_tier`."""
        origins = self._provenance.origins
        if (tier := origins.get("guards.research_tier")) is None or not tier.is_users:
            return []
        keys = (f"guards.research.{line}" for line in RESEARCH_LINES if line != "arrows")
        return [key for key in keys if key in origins and origins[key].kind == "saved"]

    def _warnings(self) -> Iterator[Note | str]:
        yield from super()._warnings()
        if file := self.server_file:
            yield from (
                note.about(file.origin) for note in read_entries(file.content, self.named_build).notes
            )
        yield from self._build_mismatches()
        yield from self._overridden_guard_values()
        carried = {item.item for guard in self.guards.roster for item in guard.stand_ins}
        for entry in self.guards.gear if carried else ():
            if not any(fnmatchcase(item, entry.item) for item in carried):
                yield f"guards.gear: no guard carries {brief(entry.item)}. {suggest(entry.item, sorted(carried))}"
        growth, roster = self.growth, self._provenance.origins.get("guards.roster")
        if growth.from_founding and roster and roster.kind == "saved":
            yield (
                f"growth.nights starts the saved colony afresh from {growth.citizens} citizens. "
                "Set growth.to_citizens to grow it on from its present size."
            )
        if (growth.to_citizens or 0) > self.server.max_citizens:
            yield f"The colony stops short of growth.to_citizens, at server.max_citizens ({self.server.max_citizens})."

    def _build_mismatches(self) -> Iterator[str]:
        """Warn of values that the scenario's build of the mod does not have or allow."""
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
            yield f"{name} has no {listed(jobs, 'or')}: they are simulated as in era F. Set {VERSION} for its rules."
        if self.raiders.tribe == "drowned" and not rules["drowned"]:
            yield f"{name} has no drowned pirates. They are simulated as in later builds."
        fewest = (
            rules["fewest_citizens"]
            if self.named_build and "fewest_citizens" not in self.mod_build.unsure
            else 25
        )
        if self.server.max_citizens < fewest and not self.is_from_server_file("server.max_citizens"):
            yield f"server.max_citizens is {self.server.max_citizens}, but {name} would raise it to {fewest}."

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
            origin = self._provenance.origins.get(key := f"guards.{name}")
            is_default = getattr(self.guards, name) == type(self.guards).model_fields[name].default
            if not (origin and origin.is_users) or (
                is_default and not roster
            ):  # an exported file sets every key
                continue
            refit = f"guards.refit.{name}"
            if getattr(self.guards.refit, name, None) is not None:
                yield Note(f"{key} has no effect, because {refit} overrides it.", (key,))
            elif covered:
                remedy = refit if hasattr(self.guards.refit, name) else "guards.roster = []"
                cause = "the save describes every guard"
                yield Note(f"{key} has no effect, because {cause}. Set {remedy} to change them all.", (key,))
