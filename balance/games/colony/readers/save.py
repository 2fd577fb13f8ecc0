"""One colony of a world save as scenario values."""

from pathlib import Path
from typing import Any

from balance.core.formatting import counted, listed
from balance.games.colony.readers.last_raid import contradiction
from balance.games.colony.readers.save_guards import guard_values
from balance.games.colony.readers.save_tags import MOD, Hut, SavedColony
from balance.games.colony.readers.server import read_server_file
from balance.games.colony.readers.world import SETTINGS, Save, describe, read_save
from balance.games.colony.rules import calendar, level
from balance.games.colony.rules.world import DIFFICULTIES
from balance.games.colony.scenario.parameters import ColonyScenario
from balance.scenario.layers import Layer, Opened
from balance.scenario.origins import Note, Origin

_FINISHED, _LOCKED = 2, 3
_TOP_LEVEL, _TAVERN_BEDS, _FIRST_LIMIT = 5, 4, 25
_LIMITS = {"outpost": 50, "hamlet": 100, "village": 150, "city": 500}
_TRAINEES = (f"{MOD}archertraining", f"{MOD}combattraining")
_MAX_LISTED = 100


def open_save(path: Path, colony_id: int | None) -> Opened:
    save = read_save(path)
    # Each dimension numbers its colonies afresh.
    matches = [colony for colony in save.colonies if colony_id in (None, colony.id)]
    matches.sort(key=lambda colony: colony.place != "overworld")
    if len({colony.id for colony in matches}) != 1:
        return Opened(save.name, save=path, undecided=_choice(path, save, colony_id))

    colony = matches[0]
    origin = Origin(f"saved colony {colony.id} of {save.name}", "saved")
    values, fallbacks = _colony_values(colony)
    values |= _world_values(save)
    settings = (
        [
            read_server_file(save.settings).layer(
                Origin(f"saved settings {save.settings}", "saved", save.settings)
            )
        ]
        if save.settings
        else []
    )
    checked = values | {key: value for layer in settings for key, value in layer.values.items()}
    scenario = ColonyScenario.build(checked, name=origin)

    warnings = [*save.warnings, *_doubts(scenario), *_gaps(save), *fallbacks]
    if len(matches) > 1:
        warnings.append(
            f"several dimensions have a colony {colony.id}, and that in the {colony.place} is read. "
            "For another, give its own file under minecolonies/."
        )
    layer = Layer(origin, values, tuple(Note.of(text).about(origin) for text in warnings))
    name = f"{save.name}, colony {colony.id}" if len(save.colonies) > 1 else save.name
    return Opened(name, (layer, *settings), save=path)


def _choice(path: Path, save: Save, colony_id: int | None) -> str:
    colonies = sorted(save.colonies, key=lambda colony: colony.id)
    shown = [describe(colony) for colony in colonies[:_MAX_LISTED]]
    shown += [f"{len(colonies) - _MAX_LISTED:,} more"] if len(colonies) > _MAX_LISTED else []
    lacks = "" if colony_id is None else f"has no colony {colony_id}. It "
    return (
        f"{path} {lacks}holds {counted(len(colonies), 'colony', 'colonies')}: {listed(shown)}. "
        "Choose with --colony ID (colony= in Python, colony_id in a file)."
    )


def _colony_values(colony: SavedColony) -> tuple[dict[str, Any], list[str]]:
    adults = [citizen for citizen in colony.citizens if not citizen.child]
    levels = [min(hut.level, _TOP_LEVEL) for hut in colony.huts]
    finished = {research.id for research in colony.research if research.state == _FINISHED}
    limits = [limit for name, limit in _LIMITS.items() if f"{MOD}civilian/{name}" in finished]
    guards, fallbacks = guard_values(colony, finished)
    sleep_at_work = len(guards["guards.roster"]) + sum(citizen.job in _TRAINEES for citizen in adults)
    values = {
        "citizens": len(colony.citizens),
        "children": len(colony.citizens) - len(adults),
        "skill_sum": [sum(skill.level for skill in adult.skills) for adult in adults] or 0,
        "huts": [levels.count(hut_level) for hut_level in range(1, _TOP_LEVEL + 1)],
        "beds": sum(map(_beds, colony.huts)) + sleep_at_work,
        "research": len(finished),
        "research_limit": max(limits, default=_FIRST_LIMIT),
        "raids_enabled": colony.raidable,
        "births": all(setting.value != 0 for setting in colony.settings if setting.key == f"{MOD}kidspawn"),
        "nights_since_raid": max(0, colony.nights_since_raid),
        "extra_delay": max(0, colony.delay),
        "history": [raid.model_dump() | {"modifier": round(raid.modifier, 2)} for raid in colony.history],
    }
    if colony.step is not None:
        values["step"] = min(calendar.HIGHEST_STEP, max(calendar.LOWEST_STEP, colony.step))
    if unskilled := sum(not adult.skills for adult in adults):
        fallbacks.append(f"{counted(unskilled, 'adult')} with no skills on record: taken as novices.")
    if oversized := sum(hut.level > _TOP_LEVEL for hut in colony.huts):
        fallbacks.append(
            f"{counted(oversized, 'hut')} above level {_TOP_LEVEL}: taken as level {_TOP_LEVEL}."
        )
    return {f"colony.{name}": value for name, value in values.items()} | guards, fallbacks


def _beds(hut: Hut) -> int:
    if hut.kind not in ("residence", "home", "tavern") or hut.level < 1:
        return 0
    if any(module.hiring == _LOCKED for module in hut.modules.values()):
        return len(hut.residents)
    return _TAVERN_BEDS if hut.kind == "tavern" else hut.level


def _world_values(save: Save) -> dict[str, Any]:
    if save.level is None:
        return {}
    values = {
        "world.mob_spawning": save.level.mob_spawning,
        "world.daylight_cycle": save.level.daylight_cycle,
    }
    known = {} if save.level.difficulty is None else {"world.difficulty": DIFFICULTIES[save.level.difficulty]}
    return {**values, **known}


def _doubts(scenario: ColonyScenario) -> list[str]:
    colony = scenario.colony
    doubt = contradiction(
        scenario, level.capacity(colony.beds or 0, colony.research_limit, scenario.server.max_citizens)
    )
    keys = ["world.difficulty", "server.raid_difficulty"]
    return [Note(f"{doubt} Set {listed(keys, 'or')} if play differs.", keys)] if doubt else []


def _gaps(save: Save) -> list[str]:
    """What the save does not tell, and what stands in for it."""
    gaps = [
        "biome, coast, players and swords are not read from a save. Unless you set them, the colony "
        "is inland in an ordinary biome, with one manager who is always online and does not fight. "
        "Swords go by hut level, and combat research is rounded to one tier."
    ]
    if save.level is None or save.level.difficulty is None:
        gaps.append(
            Note(
                "no level.dat gives the difficulty, so normal is assumed. Set world.difficulty if it differs.",
                ["world.difficulty"],
            )
        )
    if save.settings is None:
        gaps.append(
            Note(
                f"no {SETTINGS} was found, so the mod's defaults are assumed. Set server_file to name one.",
                ["server_file"],
            )
        )
    return gaps
