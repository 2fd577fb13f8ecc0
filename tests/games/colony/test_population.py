"""Recovery and growth, day by day."""

import pytest

import balance
from balance.core.records import new_record
from balance.games.colony.engine import population
from balance.games.colony.engine.pack import pack_posts, pack_settings
from balance.games.colony.simulation import simulate
from tests.games.colony.support import settings_with
from tests.pages import told


class Town:
    """65 citizens, 22 of them guards, at raid level 1,065. An adult is worth 6."""

    def __init__(self, values=None, civilians_lost=0, guards_lost=0, pace_roll=0.5):
        self.settings, self.people = settings_with(values or {}), new_record(population.POPULATION)
        population.reset(self.people, self.settings, pace_roll)
        for _ in range(civilians_lost):
            population.lose_civilian(self.people, 0.5)
        for post in range(guards_lost):
            population.lose_guard(self.people, post, True)
        population.take_census(self.people, self.settings)

    def after(self, days):
        for _ in range(days):
            population.pass_day(self.people, self.settings)
        return self.people


def test_a_dead_civilian_lowers_occupancy_but_a_dead_guard_lowers_capacity():
    bereaved, unguarded = Town(civilians_lost=5).people, Town(guards_lost=5).people
    assert (bereaved.capacity, bereaved.level) == (65, (1065 - 30) * 60 // 65)
    assert (unguarded.capacity, unguarded.level) == (60, 1065 - 30)


def test_children_fill_the_beds_in_a_day_and_two_mature_each_day():
    town = Town(civilians_lost=5)
    assert [town.after(1).children for _ in range(4)] == [5, 3, 1, 0]
    assert population.citizens(town.people) == 65


def test_children_add_no_points_and_new_adults_earn_their_skill_points_in_time():
    town = Town(civilians_lost=2)
    assert [town.after(days).level for days in (1, 1, 31, 29)] == [1053, 1063, 1064, 1065]


def test_fractions_of_a_child_s_growth_carry_over():
    town = Town({"recovery.maturing": 0.5}, civilians_lost=2)
    assert [town.after(1).children for _ in range(5)] == [2, 2, 1, 1, 0]


def test_without_births_the_dead_are_not_replaced():
    assert population.citizens(Town({"colony.births": False}, civilians_lost=5).after(100)) == 60


def test_free_adults_arrive_until_there_are_four():
    values = {"colony": {"citizens": 8, "knights": 0, "rangers": 0, "druids": 0, "births": False}}
    assert Town(values, civilians_lost=7).after(1).civilians == 4


def test_a_civilian_takes_a_vacant_post_after_two_days_and_a_child_takes_the_bed():
    town = Town(guards_lost=1)
    seen = [(people.vacancies, people.civilians, people.children) for people in map(town.after, (1, 1))]
    assert seen == [(1, 43, 0), (0, 42, 1)]


def test_a_new_guard_learns_for_sixty_days():
    town = Town(guards_lost=1)
    learned = [population.experience(town.after(days), 0, town.settings) for days in (2, 15, 45, 10)]
    assert learned == [0, 0.25, 1, 1]
    assert population.experience(town.people, 1, town.settings) == 1


@pytest.mark.parametrize(("preset", "towers"), [("town", [3, 2, 1]), ("capital", [13, 6, 1])])
def test_every_job_gets_its_share_of_the_guard_towers(preset, towers):
    posts = pack_posts(balance.load(f"colony/{preset}"))
    assert [posts.in_tower[posts.job == job].sum() for job in range(3)] == towers


def test_named_guards_keep_their_huts_and_the_rest_share_the_towers():
    roster = [{"job": "knight", "hut_level": 1}] * 3
    posts = pack_posts(balance.load("colony/town", {"guards.roster": roster, "guards.tower_share": 0.5}))
    assert list(posts.hut_level[posts.job == 0]) == [1] * 3 + [3] * 5 + [4] * 5


def test_growth_is_a_straight_line_to_the_colony_described():
    town = Town({"growth.nights": 100, "growth.citizens": 5})
    seen = [
        (population.citizens(people), population.guards_serving(people), people.level)
        for people in map(town.after, (0, 50, 50, 50))
    ]
    halfway = 35 * 5 + 17 + 213 + 45 * 3  # adults, half their skill points, huts and research
    assert seen == [(5, 2, 5 * 5 + 4 * 5), (35, 12, halfway), (65, 22, 1065), (65, 22, 1065)]


@pytest.mark.parametrize(("pace_roll", "days"), [(0, 75), (1, 125)])
def test_each_run_has_its_own_pace(pace_roll, days):
    town = Town({"growth.nights": 100}, pace_roll=pace_roll)
    assert town.after(days - 1).progress < 1
    assert town.after(1).progress == 1


def test_growth_stops_at_the_server_s_limit():
    people = Town({"growth.nights": 10, "server.max_citizens": 40}).after(20)
    assert (population.citizens(people), people.capacity) == (40, 40)


def test_the_default_preset_starts_too_small_and_reaches_the_cap_at_its_own_pace():
    scenario = balance.load("colony")
    first_cap = simulate(scenario, 1, 0, 200).runs.to_pandas().first_cap
    assert balance.forecast(scenario).raid_level < 75
    assert (first_cap < 300).mean() > 0.9
    assert first_cap.std() > 10


def test_a_colony_grows_on_from_its_present_size():
    values = {
        "growth": {"to_citizens": 130, "to_guards": 30, "nights": 100, "spread": 0},
        "colony.research_limit": 100,
    }
    scenario = balance.load("colony/town", values | {"nights": 120, "battle.fixed_losses": 0})
    means = balance.simulate(scenario, runs=2, jobs=1).timeline.pivot(
        index="time", columns="quantity", values="mean"
    )
    assert means.loc[[0, 50, 120], ["citizens", "guards"]].to_numpy().tolist() == [
        [65, 22],
        [98, 26],
        [130, 30],
    ]
    assert means.raid_level[[0, 120]].tolist() == [1065, 2 * 1065]


@pytest.mark.parametrize(
    ("growth", "cause"),
    [({"to_citizens": 64}, "fewer than"), ({"to_citizens": 70, "to_guards": 28}, "22 to 27")],
)
def test_growing_on_cannot_shrink_a_colony_or_conjure_guards(growth, cause):
    with pytest.raises(balance.InputError, match=cause):
        balance.load("colony/town", {"growth": growth})


def test_the_report_says_when_a_growing_colony_becomes_unsafe():
    values = {"nights": 200, "growth.to_citizens": 120, "growth.to_guards": 5, "world.difficulty": "hard"}
    result = balance.simulate(balance.load("colony/village", values), runs=95, jobs=1)
    night = result.runs.first_heavy_loss.sort_values().iloc[9]
    assert f"one colony in ten has taken a heavy loss by night {night:.0f} (" in told(result)


@pytest.mark.parametrize("founders", [2, 7])
def test_free_adults_arrive_up_to_the_initial_citizens(founders):
    values = {"server.initial_citizens": founders, "colony.births": False, "colony.knights": 0}
    settings, people = pack_settings(balance.load("colony/hamlet", values)), new_record(population.POPULATION)
    population.reset(people, settings, 0.5)
    people.civilians = 0
    population.pass_day(people, settings)
    assert population.citizens(people) == founders
    assert balance.load("colony", values)["growth.citizens"] == founders
