"""Figures that a test measures twice: with an event or research, and without."""

from balance.games.kingdom.engine.town.research import complete_research
from balance.games.kingdom.engine.world.enums import CASTLE, Activity
from tests.games.kingdom.stage import Stage

TOWN = ["inn at 40,0", "market at 0,40", "blacksmith at 0,-40"]


def figure(name, field):
    return lambda stage: stage.dummy(name)[field]


def after_a_kill(field):
    def measure(stage):
        hero = stage.hero(next_level=1e9)
        stage.target(hp=1, xp=10, gold=100)
        stage.play(2)
        return hero[field]

    return measure


def repaired(stage):
    """What one builder at the castle mends in five seconds."""
    castle = stage.world.buildings[CASTLE]
    castle.hp, stage.world.needs_work = 1000, True
    stage.hero("builder", x=10, activity=Activity.IDLE, next_level=1e9)
    stage.play(2)
    before = castle.hp
    stage.play(5)
    return castle.hp - before


def measured(measure, cause):
    """What `measure` finds in a small town after an event or research, or after None."""
    stage = Stage({"level.chests": ["chest at -60,0 for 50"], "crew.hands": 0}, town=TOWN)
    if cause in stage.scenario.research:
        complete_research(stage.world, list(stage.scenario.research).index(cause))
    elif cause:
        stage.begin(cause)
    else:
        stage.play(1)
    return measure(stage)
