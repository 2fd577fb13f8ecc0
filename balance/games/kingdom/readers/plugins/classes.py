"""A plugin's adventurer classes as rows of the scenario."""

from graphlib import CycleError, TopologicalSorter
from operator import attrgetter

from balance.core.errors import brief
from balance.core.formatting import listed
from balance.core.keys import flatten
from balance.games.kingdom.readers.plugins.catalogue import Catalogue, Reading, base_named, built_in, free_id
from balance.games.kingdom.readers.plugins.formats import AdventurerClass, Fault, Passive
from balance.games.kingdom.rules.limits import TOP_LEVEL
from balance.games.kingdom.scenario.tables import shipped
from balance.games.kingdom.scenario.town import HeroClass, Skill

_RANGES = {
    **{f"stats.{stat}": f"{stat}_" for stat in ("hp", "str", "agi", "int", "lck")},
    "desires.gold": "greed_",
    **{f"desires.{desire}": f"{desire}_" for desire in ("safety", "glory", "curiosity")},
    "level_up.primary_range": "level_up.main_",
    "level_up.secondary_range": "level_up.second_",
}
_SINGLES = {
    "attack_range": "range",
    "level_up.primary": "level_up.main",
    "level_up.secondary": "level_up.second",
    "profile.explore_range": "roam",
    "profile.retreat_hp": "retreat_below",
}
_EFFECTS = {"atk_flat": "atk_plus", "dodge": "dodge"}
_LIKEST = {"str": "warrior", "agi": "ranger", "int": "mage"}
"""The class that a class with no base takes after, by the stat of its attack."""
_LEAST_SIGHT = 8


def read_class(reading: Reading, hero: AdventurerClass, catalogue: Catalogue) -> None:
    kind = reading.kind
    named = base_named(kind, hero.base) if hero.base else built_in(kind, hero.id)
    base = named or _LIKEST.get(hero.attack_stat or "", "warrior")
    start, given = (
        shipped("heroes")[base],
        {source: attrgetter(source)(hero) for source in (*_RANGES, *_SINGLES)},
    )
    for source, stem in _RANGES.items():
        for end, value in zip(("min", "max"), given[source] or (), strict=False):
            reading.take(stem + end, source, value)
    for source, key in _SINGLES.items():
        reading.take(key, source, given[source])
    if hero.attack_stat == "lck" or (hero.attack_stat and "atk_from" not in start):
        reading.drop("attack_stat, as balance plays no attack from LCK, and none of a builder's own")
    else:
        reading.take("atk_from", "attack_stat", hero.attack_stat)
    if not named:
        missing = [
            source for source in (*_RANGES, "attack_range") if not (given[source] or "level_up" in source)
        ]
        figures = f", and has its {listed(missing)}" if missing else ""
        reading.guess(f"with no base, it roams, flees and answers alarms as a {base} does{figures}")
    elif base != reading.row and catalogue.find(kind, base):
        reading.guess("its base gives the built-in figures, not those that a plugin changed")
    if hero.attack_range and (not named or hero.attack_range > start["sight"]):
        reading.take("sight", "attack_range", max(_LEAST_SIGHT, hero.attack_range))
        reading.guess(f"a class sees as far as it attacks, and at least {_LEAST_SIGHT} tiles")
    if hero.profile.explore_range:
        reading.guess("profile.explore_range is how far from the castle it strolls")
    if hero.skills is not None or not named:
        _replace_passives(reading, hero.skills or [], base)
    if hero.skills is not None and named:
        reading.guess("a class's skills take the place of its base's passives")
    reading.start_from(base, HeroClass)
    reading.check(HeroClass)


def _replace_passives(reading: Reading, passives: list[Passive], base: str) -> None:
    for key in flatten(shipped("heroes")[base]):
        if key.startswith("level_"):  # level_3.atk_times and the like
            reading.values[key] = Skill.model_fields[key.partition(".")[2]].default
    levels = _levels(passives)
    names: list[str] = []
    for passive in passives:
        if levels[passive.id] > TOP_LEVEL:
            reading.drop(f"the passive {brief(passive.id)}, as no hero passes level {TOP_LEVEL}")
            continue
        names.append(free_id(passive.id, names))
        reading.take(f"passives.{names[-1]}.level", f"level of {passive.id}", levels[passive.id])
        for theirs, ours in _EFFECTS.items():
            value = getattr(passive.effect, theirs)
            reading.take(f"passives.{names[-1]}.{ours}", f"{theirs} of {passive.id}", value)


def _levels(passives: list[Passive]) -> dict[str, int]:
    """Work out when each passive is learnt: at its level, or once all that it requires are."""
    levels = {passive.id: passive.level for passive in passives}
    needs = {passive.id: passive.requires for passive in passives}
    if len(levels) < len(passives):
        raise Fault("two of its skills have the same id")
    if unknown := [name for names in needs.values() for name in names if name not in levels]:
        raise Fault(f"a skill requires {brief(unknown[0])}, which the class does not have")
    try:
        for name in TopologicalSorter(needs).static_order():
            levels[name] = max(levels[one] for one in (name, *needs[name]))
    except CycleError as error:
        raise Fault(f"its skills require each other in a loop: {' → '.join(error.args[1])}") from None
    return levels
