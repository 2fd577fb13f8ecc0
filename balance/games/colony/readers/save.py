"""One colony of a world save as scenario values."""

import itertools
from functools import partial
from pathlib import Path
from typing import Any

from balance.core.formatting import counted, listed
from balance.game import Case
from balance.games.colony.calibration.record import snapshot
from balance.games.colony.calibration.rule_checks import contradiction
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.readers.pack_changes import CAP_RESEARCH
from balance.games.colony.readers.packs import SETTINGS, copies_notes
from balance.games.colony.readers.save_build import build_layer
from balance.games.colony.readers.save_deaths import death_values, kill_values
from balance.games.colony.readers.save_guards import guard_values
from balance.games.colony.readers.save_history import land_values, landed_raids
from balance.games.colony.readers.save_tags import MOD, Hut, SavedColony
from balance.games.colony.readers.server import read_server_file
from balance.games.colony.readers.world import Save, describe, read_save
from balance.games.colony.rules import calendar, level
from balance.games.colony.scenario.builds import DEFAULT_BUILD, Build, build_named, is_build
from balance.games.colony.scenario.model import VERSION, ColonyScenario
from balance.scenario.layers import Layer, build_scenario
from balance.scenario.origins import Note, Origin

_FINISHED, _LOCKED = 2, 3
_TOP_LEVEL, _TAVERN_BEDS, _FIRST_LIMIT, _LAST_LIMIT = 5, 4, 25, 500
_TRAINEES = (f"{MOD}archertraining", f"{MOD}combattraining")
_ID_OFFSET = 1000


def saved_cases(path: Path) -> list[Case]:
    """Read a save, and give a case for each of its colonies."""
    save = read_save(path)
    return [
        Case(save.name, partial(_colony_layers, save, colony), id=number, summary=describe(colony))
        for number, colony in _numbered(save.colonies).items()
    ]


def _numbered(colonies: list[SavedColony]) -> dict[int, SavedColony]:
    """Give each colony a unique id. Ids repeat between dimensions, so one that is taken is raised by `_ID_OFFSET`."""
    numbered: dict[int, SavedColony] = {}
    for colony in sorted(colonies, key=lambda one: one.place != "overworld"):
        numbered[next(one for one in itertools.count(colony.id, _ID_OFFSET) if one not in numbered)] = colony
    return {number: colony.model_copy(update={"id": number}) for number, colony in sorted(numbered.items())}


def _colony_layers(save: Save, colony: SavedColony) -> list[Layer]:
    origin = Origin(f"saved colony {colony.id} of {save.name}", "saved")
    (world, world_notes), version = _world_values(save), build_layer(save, colony)
    world, world_notes = world | save.changes.values, world_notes + save.changes.notes
    build = build_named(version.values.get(VERSION, DEFAULT_BUILD), world.get("world.minecraft"))
    values, notes = _colony_values(colony, build, save.changes.citizen_cap)
    for own_values, own_notes in (death_values(save, colony), kill_values(save)):
        values, notes = values | own_values, notes + own_notes
    values["colony.called_off"] = save.called_off[colony.id]
    others = [version, *(read_server_file(file).layer(saved=True) for file in save.settings[:1])]
    scenario = build_scenario(ColonyScenario, [Layer(origin, values | world), *others], origin.text)
    values |= world | _after_last_night(colony, scenario)
    # Where kills break no spawners, only a player who goes aboard ends a ship's raid.
    values |= {"players.board_ships": not build.rules["kills_break_spawners"]}
    if scenario.colony.history:
        values["colony.snapshots"] = [snapshot(scenario).model_dump(mode="json")]

    notes = [*map(Note, save.warnings), *_contradiction_notes(scenario), *notes]
    notes += copies_notes(save.settings, save.unread_settings, scenario.named_build)
    if sum(other.id == colony.id % _ID_OFFSET for other in save.colonies) > 1:
        text = f"several dimensions have a colony {colony.id % _ID_OFFSET}, so each later one's id gains {_ID_OFFSET}."
        notes.append(Note(text))
    if colony.place != "overworld":
        notes.append(
            Note(f"this colony is in the {colony.place}, where raids may not come. They are simulated.")
        )
    if count := save.called_off[colony.id]:
        notes.append(
            Note(f"the logs show {counted(count, 'raid')} called off. In the simulation, raids can land.")
        )
    notes += world_notes  # last, as nearly every save has some, and a terminal shows only the first few
    return [Layer(origin, values, [note.about(origin) for note in notes]), *others]


def _colony_values(
    colony: SavedColony, build: Build, citizen_cap: list[float]
) -> tuple[dict[str, Any], list[Note]]:
    adults = [citizen for citizen in colony.citizens if not citizen.child]
    levels = [min(hut.level, _TOP_LEVEL) for hut in colony.huts]
    finished = {research.id for research in colony.research if research.state == _FINISHED}
    extra = [
        more
        for name, more in zip(CAP_RESEARCH, citizen_cap, strict=True)
        if f"{MOD}civilian/{name}" in finished
    ]
    guards, notes = guard_values(colony, finished)
    raids = landed_raids(colony.history or [])
    land, land_note = land_values(raids, build)
    sleep_at_work = len(guards["guards.roster"]) - guards["colony.cavalry"]  # a stable has no beds
    sleep_at_work += sum(citizen.job in _TRAINEES for citizen in adults)
    values = {
        "citizens": len(colony.citizens),
        "children": len(colony.citizens) - len(adults),
        "skill_sum": [sum(skill.level for skill in adult.skills) for adult in adults] or 0,
        "huts": [levels.count(hut_level) for hut_level in range(1, _TOP_LEVEL + 1)],
        "beds": sum(_beds(hut, build) for hut in colony.huts) + sleep_at_work,
        "research": len(finished),
        "research_limit": min(_LAST_LIMIT, _FIRST_LIMIT + int(max(extra, default=0))),
        "raids_enabled": colony.raidable,
        "births": all(setting.value != 0 for setting in colony.settings if setting.key == f"{MOD}kidspawn"),
        "nights_since_raid": max(0, colony.nights_since_raid),
        "extra_delay": max(0, colony.delay or 0),
        "history": raids,
        "dimension": colony.place.split()[0].lower(),
    }
    if colony.step is not None:
        values["step"] = min(calendar.HIGHEST_STEP, max(calendar.LOWEST_STEP, colony.step))
    cases = [
        (
            len(colony.history or ()) - len(raids),
            "record",
            "of a raid with no landing: left out, as nobody came",
        ),
        (sum(not adult.skills for adult in adults), "adult", "with no skills on record: taken as novices"),
        (
            sum(hut.level > _TOP_LEVEL for hut in colony.huts),
            "hut",
            f"above level {_TOP_LEVEL}: taken as that level",
        ),
    ]
    notes += [Note(f"{counted(count, noun)} {reading}.") for count, noun, reading in cases if count]
    return {f"colony.{name}": value for name, value in values.items()} | guards | land, [*notes, land_note]


def _beds(hut: Hut, build: Build) -> int:
    if hut.kind not in ("residence", "home", "tavern") or hut.level < 1:
        return 0
    if any(part.hiring == _LOCKED for part in hut.parts) and not build.rules["locked_homes_count_beds"]:
        return len(hut.occupants)
    return _TAVERN_BEDS if hut.kind == "tavern" else hut.level


def _capacity(scenario: ColonyScenario) -> int:
    colony = scenario.colony
    return level.capacity(colony.beds or 0, colony.research_limit, scenario.server.max_citizens)


def _after_last_night(colony: SavedColony, scenario: ColonyScenario) -> dict[str, Any]:
    """Apply last night's raid to the step, if `colony.history` lacks it: it had no landing, or the build keeps none."""
    came_to_nothing = bool(colony.history) and (colony.history or [])[-1].landings == []
    losses = 0 if came_to_nothing else colony.last_losses if colony.history is None else None
    if colony.nights_since_raid or losses is None:
        return {}
    step = calendar.step_after(scenario.colony.step, losses / _capacity(scenario), pack_settings(scenario))
    return {"colony.step": int(step), "colony.nights_since_raid": int(came_to_nothing)}


def _world_values(save: Save) -> tuple[dict[str, Any], list[Note]]:
    """Read `level.dat`, and warn of each assumption that stands in for something that the save lacks."""
    text = "a save does not tell how its players play: one manager is always online, and fights."
    values, notes = (
        dict[str, Any](),
        [Note(f"{text} Set players.fight or players.online.", ("players.fight",))],
    )
    if not save.settings:
        text = f"no {SETTINGS} is in force, so the mod's defaults are assumed. Set server_file to name one."
        notes.append(Note(text, ("server_file",)))
    if save.level and save.level.difficulty_name:
        values["world.difficulty"] = save.level.difficulty_name
    else:
        text = "no level.dat gives the difficulty, so normal is assumed. Set world.difficulty if it differs."
        notes.append(Note(text, ("world.difficulty",)))
    if save.level is None:
        return values, notes

    raided = save.last_raid is not None
    values |= {
        "world.mob_spawning": save.level.mob_spawning,
        "world.daylight_cycle": save.level.daylight_cycle or raided,
    }
    values |= {"world.minecraft": save.level.version} if is_build(save.level.version) else {}
    if raided and not save.level.daylight_cycle and "world.daylight_cycle" not in save.changes.values:
        text = (
            "doDaylightCycle is off, yet raids are on record, so another mod seems to move the clock, and nights "
            "are taken to fall. Set world.day_minutes to its day, or world.daylight_cycle = false if time has stopped."
        )
        notes.append(Note(text, ("world.daylight_cycle",)))
    if save.level_is_foreign:
        text = (
            "level.dat seems to be from another world, or an earlier backup: its clock has yet to reach the last "
            "raid on record. Its difficulty and game rules are still used. Set world.difficulty if it differs."
        )
        notes.append(Note(text, ("world.difficulty",)))
    return values, notes


def _contradiction_notes(scenario: ColonyScenario) -> list[Note]:
    doubt, keys = contradiction(scenario, _capacity(scenario)), ("world.difficulty", "server.raid_difficulty")
    return [Note(f"{doubt} Set {listed(keys, 'or')} if play differs.", keys)] if doubt else []
