import balance
from balance.games.kingdom.game import GAME
from balance.studies.advise.race import offered

OWN = {"player.strategy": "own", "strategies.own.build": ["market", "barracks", "upgrade market", "inn"]}


def orders(values):
    moves = offered(balance.load("kingdom", values), lambda one: GAME.moves(one).changes)
    return {name: one.strategy for name, one in moves.items()}


def test_moves_edit_the_build_order_as_they_say():
    found = {name: list(one.build) for name, one in orders(OWN).items()}
    assert found["Drop step 2, `barracks`"] == ["market", "upgrade market", "inn"]
    assert found["Swap step 2, `barracks`, with the next"] == ["market", "upgrade market", "barracks", "inn"]
    assert found["Move step 4, `inn`, to step 1"] == ["inn", "market", "barracks", "upgrade market"]
    assert found["Insert `temple` as step 5"] == ["market", "barracks", "upgrade market", "inn", "temple"]
    assert "Drop step 1, `market`" not in found  # its upgrade would have nothing to work on


def test_moves_change_bounties_and_keep_to_what_the_level_allows():
    found = orders(OWN | {"level.buildings": ["market", "barracks", "inn"]})
    assert found["Put bounties on lairs from minute 5"].bounty_minute == 5
    assert found["Start bounties at 300 gold"].bounty_gold == 300
    assert {name.split("`")[1] for name in found if name.startswith("Insert")} == {
        "market",
        "barracks",
        "inn",
    }


def test_an_idle_player_is_told_to_play_and_gets_a_strategy_file(tmp_path):
    start = balance.load(
        "kingdom/thin-gold",
        {"player.strategy": "idle", "level.buildings": ["barracks", "ranger_lodge", "market"]},
    )
    advice = balance.advise(start, steps=1, runs=30, jobs=1, out=tmp_path)
    plays = advice.summary().set_index("play")
    assert plays.loc[advice.plan[0], "gain_low"] > 0
    assert {"The turtle strategy", "The balanced strategy", "The aggressive strategy"} < set(plays.index)
    assert balance.load(tmp_path / "strategy.toml").fingerprint() == advice.scenario.fingerprint()
