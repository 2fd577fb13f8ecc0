"""Warnings about plugin content that never appears in the game, each with the settings that would bring it in."""

import json
from collections.abc import Iterator

from balance.core.formatting import listed
from balance.games.kingdom.scenario.checks import monster_references
from balance.games.kingdom.scenario.plan import plan_town
from balance.games.kingdom.scenario.setup import Setup
from balance.scenario.model import provenance
from balance.scenario.origins import Origin

PLUGINS = "plugins"
"""The key that lists them."""


def unused_plugin_content(scenario: Setup) -> Iterator[str]:
    past = provenance(scenario)
    plugins = {file.origin for file in past.files_of(PLUGINS)}
    if not plugins:
        return
    added: dict[str, dict[str, Origin]] = {"monsters": {}, "heroes": {}, "skills": {}}
    for key, origin in past.origins.items():
        if origin in plugins and key.endswith((".based_on", ".template")):
            table, name, _ = key.split(".")
            added[table][name] = origin
    brought = _brought(scenario)
    for name, origin in added["monsters"].items():
        if name not in brought:
            is_boss = f"monsters.{name}.casts.phases" in past.origins
            yield f"{origin}: {(_boss_advice if is_boss else _monster_advice)(scenario, name)}"
    recruited = _recruited(scenario)
    for name, origin in added["heroes"].items():
        if name not in recruited:
            yield f"{origin}: {_class_advice(scenario, name)}"
    cast = scenario.cast_skills()
    for name, origin in added["skills"].items():
        if name not in cast:
            yield f"{origin}: no monster casts {name}. List it in the `skills` of an enemy or of a boss's phase."


def _brought(scenario: Setup) -> set[str]:
    """List the monsters that something other than the wilds may bring."""
    lairs = scenario.lair_pool()
    names = {name for lair in lairs for name in scenario.raiders(lair) if scenario.lairs[lair].first_raid_s}
    names |= {name for lair in lairs for name in scenario.lairs[lair].garrison or scenario.lairs[lair].troops}
    unused = ("lairs.", "level.roster", *(() if scenario.has_boss else ("settings.boss",)))
    return names.union(*(named for key, named in monster_references(scenario) if not key.startswith(unused)))


def _recruited(scenario: Setup) -> set[str]:
    guilds = (scenario.buildings[plot.kind].guild for plot in plan_town(scenario).plots)
    placed = (step.name for step in scenario.placed("heroes"))
    return {*placed, *(guild.hero for guild in guilds if guild)}


def _boss_advice(scenario: Setup, name: str) -> str:
    keys = [f'settings.boss = "{name}"', *([] if scenario.has_boss else ["settings.boss_challenge = true"])]
    if scenario.settings.boss_arrives >= 60 * scenario.minutes:
        keys.append(f"settings.boss_arrives = {30 * scenario.minutes}")
    return f"nothing brings the boss {name}. To bring it into play, set {_spelt(keys)}."


def _monster_advice(scenario: Setup, name: str) -> str:
    land = scenario.monsters[name].terrain
    roams = land and scenario.wilds.enabled and scenario.on_roster(name)
    state = (
        f"{name} only roams the wild ({land}), where few heroes meet it"
        if roams
        else f"nothing spawns {name}"
    )
    tent = ["goblin_tent"] if scenario.map.goblin_tent and "goblin_tent" in scenario.drawable_lairs() else []
    for lair in (*scenario.named_lairs(), *tent):
        row = scenario.lairs[lair]
        if scenario.on_roster(name) and row.first_raid_s and row.first_raid_s < 60 * scenario.minutes:
            column = "raid_cycle" if row.raid_cycle else "troops"
            key = f"lairs.{lair}.{column} = {json.dumps([name, *getattr(row, column)])}"
            return f"{state}. To have a lair send it, set `{key}`."
    wave = f'{{ second = {min(300, 30 * scenario.minutes)}, monsters = ["{name}"], size = 3 }}'
    how = f"add `{wave}` to level.waves" if scenario.level.waves else f"set `level.waves = [{wave}]`"
    return f"{state}. To have it attack, {how}."


def _class_advice(scenario: Setup, name: str) -> str:
    guild = f"{name[:34]}_guild"
    keys = [
        f'buildings.{guild}.based_on = "barracks"',
        f'buildings.{guild}.guild.hero = "{name}"',
        f"level.town = {json.dumps([*scenario.level.town, guild])}",
    ]
    return f"no building in the town recruits {name}. To start with a guild for it, set {_spelt(keys)}."


def _spelt(keys: list[str]) -> str:
    return listed([f"`{key}`" for key in keys])
