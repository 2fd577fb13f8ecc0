"""What a plugin's definitions become. The samples' figures are read off their files and the manual's tables."""

import copy
import json
import random
import re
import tomllib

import pytest

import balance
from balance.core.keys import flatten
from balance.games.kingdom.engine.tick import play
from balance.games.kingdom.engine.world.reset import reset
from balance.games.kingdom.engine.world.state import new_worlds
from balance.games.kingdom.rules.clock import MINUTE
from balance.scenario.model import notes_of
from tests.games.kingdom.readers.plugins import (
    FENLAND,
    OLD_MARSH,
    legacy,
    load,
    said,
    slime,
    versioned,
    write,
)

STATS = ("hp", "atk", "def", "speed", "xp", "gold", "range", "sight", "terrain", "danger")
BURST = {"id": "own:burst", "template": "attack", "cooldown": 90, "radius": 2, "power": 14}


def stats(scenario, name):
    values = scenario.values()
    return [values[f"monsters.{name}.{stat}"] for stat in STATS]


def rows(scenario):
    return {
        row["id"]: row
        for plugin in balance.show(scenario).data["plugins"]["read"]
        for row in plugin["definitions"]
    }


def test_fenland():
    fen = balance.load(FENLAND)
    assert stats(fen, "fen_reed_stalker") == [135, 8, 4, 1, 25, 12, 3, 20, "mountain", 2]
    assert stats(fen, "slime") == [75, 3, 2, 0.6, 10, 5, 3, 12, "forest", 1]
    assert stats(fen, "fen_mire_mother") == [1300, 17, 7, 1, 25, 260, 3, 20, None, 2]
    assert fen.monsters["goblin"] == balance.load("kingdom").monsters["goblin"]
    skills = {
        name: (one.template, one.power, one.radius, one.every, one.delay) for name, one in fen.skills.items()
    }
    assert skills == {"fen_mud_burst": ("attack", 14, 2, 18, 0), "fen_knit": ("heal", 22, 4, 30, 0)}
    assert (
        fen["monsters.fen_reed_stalker.casts.skills"]
        == fen["monsters.fen_mire_mother.casts.skills"]
        == ["fen_mud_burst"]
    )
    assert fen["monsters.fen_mire_mother.casts.phases"] == [
        {"below": 0.4, "skills": ["fen_mud_burst", "fen_knit"]}
    ]
    assert rows(fen)["fen:mire_mother"]["name"] == "The Mire Mother"
    assert said(fen, "Guessed (fen:mire_mother)", "reward")
    assert not said(fen, "Dropped") + said(fen, "Skipped")


def test_old_marsh():
    marsh = balance.load(OLD_MARSH)
    assert stats(marsh, "crag_hag") == [170, 13, 5, 0.7, 64, 33, 9, 15, "mountain", 4]
    assert marsh.monsters["crag_hag"].turns_per_step == pytest.approx(3.0769, abs=1e-4)
    fisher = marsh.heroes["eel_fisher"]
    names = ("hp", "str", "agi", "int", "lck", "greed", "safety", "glory", "curiosity")
    ranges = [(getattr(fisher, f"{name}_min"), getattr(fisher, f"{name}_max")) for name in names]
    assert ranges == [
        (55, 95),
        (6, 12),
        (9, 17),
        (2, 6),
        (4, 9),
        (0.4, 0.9),
        (0.2, 0.6),
        (0.1, 0.4),
        (0.5, 0.8),
    ]
    assert (fisher.atk_from, fisher.range) == ("agi", 7)
    assert list(dict(fisher.level_up).values()) == ["agi", 2, 4, "lck", 1, 2]
    learnt = [
        tuple(
            sum(getattr(skill, name) for skill in fisher.skills(level))
            for name in ("atk_plus", "dodge", "crit")
        )
        for level in (3, 4, 8, 9, 20)
    ]
    assert learnt == [(0, 0, 0), (3, 0, 0), (3, 0, 0), (3, 0.12, 0), (3, 0.12, 0)]
    assert {skill.atk_times for skill in fisher.skills(20)} == {1}
    assert [row["name"] for row in rows(marsh).values()] == ["Crag Hag", "Eel Fisher"]
    assert said(marsh, "Guessed", "finds files by their names")
    assert not said(marsh, "Dropped") + said(marsh, "Skipped")


@pytest.mark.parametrize("preset", ["kingdom", "kingdom/siege", "kingdom/crusade", "kingdom/skirmish"])
@pytest.mark.parametrize("name", ["fen_reed_stalker", "fen_mire_mother", "crag_hag", "eel_fisher"])
def test_following_a_note_brings_the_newcomer_into_the_runs(preset, name):
    plugins = {"plugins": [FENLAND, OLD_MARSH]}
    [note] = said(balance.load(preset, plugins), f" {name}", "To ")
    lines = "\n".join(re.findall(r"`(.+?)`", note))
    if "to level.waves" in note:
        keys = {
            "level.waves": [*balance.load(preset)["level.waves"], tomllib.loads(f"wave = {lines}")["wave"]]
        }
    else:
        keys = flatten(tomllib.loads(lines))
    scenario = balance.load(preset, plugins | keys | {"buildings.castle.hp": 10**8, "wilds.enabled": False})
    assert not said(scenario, f" {name}", "To ")
    worlds = new_worlds(scenario)
    reset(worlds, 1, 0)
    world = worlds[0]
    for tick in range(0, scenario.minutes * MINUTE, 25):
        play(worlds, tick)
        table, units = (
            (scenario.heroes, world.people[world.first_hero : world.people_slots])
            if name in scenario.heroes
            else (scenario.monsters, world.monsters[: world.monster_slots])
        )
        if list(table).index(name) in units["kind"][units["alive"]]:
            return
    pytest.fail(f"{name} never appeared")


@pytest.mark.parametrize(
    ("kind", "definition", "cause"),
    [
        ("enemies", {"base": "GOBLINN"}, "base 'GOBLINN' is unknown. Did you mean 'GOBLIN'?"),
        ("enemies", {"base": "GOBLIN", "stats": {"hp": -5}}, "stats.hp = -5"),
        (
            "enemies",
            {"base": "GOBLIN", "stats": {"attack": "8"}},
            "stats.attack = '8': should be a valid number",
        ),
        ("enemies", {"base": "GOBLIN", "skills": ["own:gone"]}, "skill 'own:gone' is not defined"),
        ("enemies", {"base": "GOBLIN", "skills": ["own:burst"] * 5}, "at most 4"),
        ("skills", {"template": "attack", "power": 3}, "it has no cooldown"),
        ("skills", {"template": "curse"}, "template = 'curse'"),
        ("skills", BURST | {"cast_range": 33}, "cast_range = 33"),
        ("bosses", {"enemy": "own:gone", "phases": [{"hp": 1}]}, "enemy 'own:gone' is not defined"),
        ("bosses", {"enemy": "TROLL", "phases": []}, "at least 1"),
        ("bosses", {"enemy": "TROLL", "phases": [{"hp": 1}, {"hp": 1}]}, "begin at the same hp"),
        ("adventurer_classes", {"base": "WIZARD"}, "base 'WIZARD' is unknown"),
        ("adventurer_classes", {"stats": {"hp": [9, 5]}}, "stats.hp = [9, 5]: should be [least, most]"),
        ("adventurer_classes", {"skills": [{"id": "a"}, {"id": "a"}]}, "same id"),
        ("adventurer_classes", {"skills": [{"id": "a", "requires": ["a"]}]}, "in a loop"),
        ("adventurer_classes", {"skills": [{"id": "a", "requires": ["b"]}]}, "requires 'b'"),
    ],
)
def test_a_faulty_definition_is_skipped_and_the_rest_is_read(tmp_path, kind, definition, cause):
    content = {"skills": [BURST], "enemies": slime(hp=7)}
    content[kind] = [*content.get(kind, ()), definition | {"id": "own:bad"}]
    scenario = load(versioned(tmp_path / "own", **content))
    [note] = [str(note) for note in notes_of(scenario) if note.fails_gate]
    assert f"Skipped (own:bad in content/{kind}.json)" in note
    assert cause in note
    assert scenario["monsters.slime.hp"] == 7
    assert not any("own_bad" in key for key in scenario.values())


def test_a_faulty_definition_leaves_an_earlier_one_standing(tmp_path):
    assert load(FENLAND, versioned(tmp_path / "own", enemies=slime(hp=0)))["monsters.slime.hp"] == 75


@pytest.mark.parametrize(("base", "passes"), [("GOBLIN", True), ("GOBLINN", False)])
def test_a_skipped_definition_fails_a_gate(tmp_path, base, passes):
    versioned(tmp_path / "own", enemies=[{"id": "own:imp", "base": base}])
    gate = """
        runs = 30
        [scenarios.own]
        extends = "own"
        minutes = 1
        [[checks]]
        scenario = "own"
        metric = "survival"
        min = 0.1
    """
    assert balance.check(write(tmp_path, {"gate.toml": gate}) / "gate.toml", jobs=1).passed == passes


def test_all_that_is_dropped_is_named_and_is_no_fault(tmp_path):
    imp = {
        "id": "own:imp",
        "base": "GOBLIN",
        "on_hit": "own:chill",
        "spawn_tile": "WATER",
        "stats": {"atk": 9, "hp": None},
    }
    hero = {"id": "own:monk", "base": "WARRIOR", "active_skill": "own:burst", "profile": {"hunt": 2}}
    own = versioned(
        tmp_path / "own",
        skills=[BURST, {"id": "own:chill", "template": "status"}],
        enemies=[imp | {"skills": ["own:chill", "FIREBALL"]}],
        adventurer_classes=[hero | {"skills": [{"id": "calm", "level": 2, "effect": {"def_flat": 2}}]}],
        buildings=[{"id": "own:hut"}],
        enemys=[],
    )
    scenario = load(write(own, {"lang/de.json": {}}))
    keys = ("on_hit", "WATER", "stats.atk", "FIREBALL", "active_skill", "profile.hunt", "def_flat")
    for word in (*keys, "stats.hp = null", "own:chill", "own:hut", "Did you mean 'enemies'", "lang/de.json"):
        assert said(scenario, "Dropped", word), word
    assert said(scenario, "no monster casts own_burst")
    assert said(scenario, "nothing spawns own_imp")
    assert not any(note.fails_gate for note in notes_of(scenario))


def test_a_pack_of_looks_may_define_nothing(tmp_path):
    scenario = load(versioned(tmp_path / "own", {"capabilities": ["assets"]}, enemies=slime(hp=7)))
    assert scenario["monsters.slime.hp"] == 60
    assert said(scenario, "Skipped", "only skins and texts")


def test_a_base_brings_its_abilities_even_to_a_built_in_that_then_loses_its_own(tmp_path):
    enemies = [{"id": name, "base": "VenomScorpion"} for name in ("IMP", "SAPPER")]
    monsters = load(legacy(tmp_path, enemies=enemies)).monsters
    for one in (monsters["imp"], monsters["sapper"]):
        assert (one.hp, one.venom.rate, one.strike, one.building_damage) == (130, 3, None, 1)


def test_an_id_with_a_namespace_never_takes_a_built_ins_place(tmp_path):
    scenario = load(versioned(tmp_path / "goblin", enemies=[{"id": "goblin:archer", "base": "TROLL"}]))
    assert (scenario["monsters.goblin_archer.hp"], scenario["monsters.goblin_archer_2.hp"]) == (85, 620)


def test_a_boss_takes_its_enemys_latest_figures_but_not_its_skills(tmp_path):
    boss = {"id": "own:king", "enemy": "SLIME", "phases": [{"hp": 0.5, "skills": ["own:burst"]}]}
    warned = BURST | {"telegraph": 12, "cast_range": 9}
    enemies = [slime(hp=7)[0] | {"skills": ["own:burst"]}]
    scenario = load(versioned(tmp_path / "own", skills=[warned], enemies=enemies, bosses=[boss]))
    king = scenario.monsters["own_king"]
    assert (king.hp, king.casts.skills, king.casts.phases[0].skills) == (7, (), ("own_burst",))
    assert (scenario["skills.own_burst.delay"], scenario["skills.own_burst.range"]) == (2.4, 9)


def test_a_class_keeps_its_bases_passives_unless_it_has_its_own_which_wait_for_what_they_require(tmp_path):
    skills = [{"id": "b", "level": 2, "requires": ["a"], "effect": {"atk_flat": 1}}, {"id": "a", "level": 5}]
    classes = [{"id": "MONK", "base": "MAGE"}, {"id": "MAGE", "base": "MAGE", "skills": skills}]
    heroes = load(legacy(tmp_path, adventurer_classes=classes)).heroes
    gained = [
        sum(one.atk_plus for one in heroes[name].skills(level))
        for name in ("monk", "mage")
        for level in (4, 5)
    ]
    assert gained == [5, 5, 0, 1]


def test_a_name_falls_back_on_english_and_then_on_its_key(tmp_path):
    enemies = [{"id": name, "base": "SLIME", "name": f"i18n:{name.lower()}"} for name in ("A", "B")]
    texts = {
        "lang/mine.json": {"_meta": {"language": "en"}, "a": "Ant"},
        "lang/ru.json": {"a": "Я", "b": "Б"},
    }
    write(tmp_path, texts | {"plugin.json": {}, "content/enemies.json": enemies})
    assert [row["name"] for row in rows(load(tmp_path)).values()] == ["Ant", "b"]


def test_an_exported_scenario_needs_its_plugins_no_more(tmp_path):
    scenario = load(FENLAND, OLD_MARSH)
    assert balance.load(write(tmp_path, {"all.toml": balance.export(scenario)}) / "all.toml") == scenario
    for table in ("monsters", "heroes"):
        sheet = write(tmp_path, {"sheet.csv": balance.export(scenario, table)}) / "sheet.csv"
        assert load(FENLAND, OLD_MARSH, values={f"sheets.{table}": sheet}) == scenario


def test_any_value_anywhere_in_a_definition_is_read_or_skipped(tmp_path):
    rng = random.Random(17)
    samples = {file.stem: json.loads(file.read_text()) for file in sorted(FENLAND.glob("content/*"))}
    samples["adventurer_classes"] = json.loads((OLD_MARSH / "content/adventurer_classes.json").read_text())
    odd = [
        None,
        True,
        -1,
        0,
        0.5,
        10**400,
        1e300,
        "",
        "x.y",
        "Ж",
        "SLIME",
        "BUILDER",
        [],
        [1],
        [[]],
        {},
        {"3": 1},
    ]
    faults = 0
    for _ in range(60):
        content = copy.deepcopy(samples)
        holder, key = content, rng.choice(list(content))
        while holder is content or (
            holder[key] and isinstance(holder[key], dict | list) and rng.random() < 0.8
        ):
            holder = holder[key]
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = rng.choice(odd)
        faults += any(note.fails_gate for note in notes_of(load(versioned(tmp_path / "fen", **content))))
    assert 20 < faults < 60
