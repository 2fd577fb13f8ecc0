"""A plugin's skills, enemies and bosses as rows of the scenario."""

from collections.abc import Iterable

from balance.core.errors import brief, suggest
from balance.core.formatting import listed
from balance.games.kingdom.readers.plugins.catalogue import Catalogue, Reading, base_named, built_in
from balance.games.kingdom.readers.plugins.formats import Boss, BossStats, Enemy, Fault, Skill
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.scenario.monsters import LANDS, CastSkill, Monster
from balance.games.kingdom.scenario.tables import shipped

_STATS = {
    "hp": "hp",
    "attack": "atk",
    "defense": "def",
    "speed": "speed",
    "xp": "xp",
    "gold": "gold",
    "attack_range": "range",
    "sight_range": "sight",
}
_TILES = {land: land for land in LANDS} | {"grass": "grassland"}
_USUAL_BASE = "goblin"
_SKILL_GUESSES = {
    "attack": "an attack lands on the nearest hero in sight and on all within its radius of that hero, cannot be "
    "dodged, and DEF reduces it (skills.ID.centre, .range and .pierces try other readings)",
    "heal": "a heal restores its caster and every wounded monster in its radius, and waits until there is one",
}


def read_skill(reading: Reading, skill: Skill, catalogue: Catalogue) -> None:
    needed = ("template", "cooldown", "power") if skill.template in (None, *_SKILL_GUESSES) else ()
    missing = [key for key in needed if getattr(skill, key) is None]
    if missing and not skill.base:
        raise Fault(f"it has no {listed(missing, 'or')}")
    if missing or skill.template not in _SKILL_GUESSES:
        reading.row = ""
        cause = (
            f"keys of a {skill.template} skill"
            if not missing
            else "figures of the built-in skill that is its base"
        )
        reading.drop(f"the manual does not give the {cause}, so nothing casts it")
        return
    reading.take("template", "template", skill.template)
    reading.take("every", "cooldown, in seconds,", (skill.cooldown or 0) / SECOND)
    reading.take("power", "power", skill.power)
    reading.take("radius", "radius", skill.radius)
    reading.guess("cooldown is in ticks, 5 to a second, and a skill is ready from the start")
    reading.guess(_SKILL_GUESSES[skill.template])
    if skill.base:
        reading.drop("base, as the manual does not give the figures of built-in skills")
    if skill.radius is None:
        reading.guess("with no radius, a skill touches only its target")
    if skill.template == "attack" and skill.telegraph:
        reading.take("delay", "telegraph, in seconds,", skill.telegraph / SECOND)
        reading.take("range", "cast_range", skill.cast_range)
        reading.guess("telegraph is in ticks, and a caster has one warning on the ground at a time")
    elif skill.telegraph or skill.cast_range:
        reading.drop("telegraph and cast_range, which count only in a warned attack")
    reading.check(CastSkill)


def read_enemy(reading: Reading, enemy: Enemy, catalogue: Catalogue) -> None:
    base = base_named("enemies", enemy.base) if enemy.base else built_in("enemies", enemy.id)
    _take_stats(reading, enemy.stats)
    reading.take("danger", "danger_level", enemy.danger_level)
    if not base:
        reading.values = {"terrain": None, "danger": None} | reading.values
        if missing := [f"stats.{theirs}" for theirs, ours in _STATS.items() if ours not in reading.values]:
            reading.guess(f"with no base, it has the {_USUAL_BASE}'s {listed(missing)}")
    elif base != reading.row and catalogue.find("enemies", base):
        reading.guess("its base gives the built-in figures, not those that a plugin changed")
    if enemy.spawn_tile:
        reading.values["terrain"] = _TILES.get(enemy.spawn_tile.lower())
        if reading.values["terrain"] is None:
            reading.drop(
                f"spawn_tile {brief(enemy.spawn_tile)}, as wild monsters appear only on {listed(LANDS)}"
            )
    if skills := _playable(reading, enemy.skills, catalogue):
        reading.take("casts.skills", "skills", skills)
    reading.start_from(base or _USUAL_BASE, Monster)
    reading.check(Monster)


def read_boss(reading: Reading, boss: Boss, catalogue: Catalogue) -> None:
    """Make a monster of a boss: its enemy with other stats and skills, which never appears in the wild."""
    enemy = catalogue.find("enemies", boss.enemy)
    if enemy:
        reading.values = {key: value for key, value in enemy.values.items() if key != "based_on"}
    elif ":" in boss.enemy:
        raise Fault(f"its enemy {brief(boss.enemy)} is not defined, or was skipped")
    base = enemy.base if enemy else base_named("enemies", boss.enemy, "enemy")
    _take_stats(reading, boss.stats)
    reading.take("gold", "reward", boss.reward)
    shares = [phase.hp for phase in boss.phases]
    if len(set(shares)) < len(shares):
        raise Fault("two of its phases begin at the same hp")
    phases = {
        phase.hp: _playable(reading, phase.skills, catalogue)
        for phase in sorted(boss.phases, key=lambda phase: -phase.hp)
    }
    reading.values |= {"terrain": None, "casts.skills": phases.pop(1, [])}
    reading.take("casts.phases", "phases", [{"below": hp, "skills": skills} for hp, skills in phases.items()])
    if boss.reward is not None:
        reading.guess("a boss's reward is the gold of its kill, and so goes to the heroes")
    if any(isinstance(value, dict) for value in shipped("monsters")[base].values()):
        reading.guess("a boss keeps the built-in abilities of its enemy")
    if phases:
        reading.guess(
            "healing never takes a boss back to an earlier phase, and cooldowns run on across phases"
        )
    reading.start_from(base, Monster)
    reading.check(Monster)


def _take_stats(reading: Reading, stats: BossStats) -> None:
    for name in type(stats).model_fields:
        reading.take(_STATS[name], f"stats.{name}", getattr(stats, name))


def _playable(reading: Reading, names: Iterable[str], catalogue: Catalogue) -> list[str]:
    """List the rows of the skills that can be played. An undefined id with no namespace may be a built-in."""
    rows = []
    for name in names:
        if skill := catalogue.find("skills", name):
            rows.append(skill.row)
        elif ":" in name:
            known = [one.given.id for one in catalogue.playable() if one.kind == "skills"]
            advice = suggest(name, known) if known else ""
            raise Fault(f"its skill {brief(name)} is not defined, or was skipped. {advice}")
        else:
            reading.drop(f"the skill {brief(name)}, which no plugin defines, and may be a built-in")
    return list(dict.fromkeys(filter(None, rows)))
