"""The colony's forecast in words and tables."""

import heapq
import math

from balance.core.formatting import NO_DATA, Number, fixed, number, percent, span
from balance.document.blocks import Block, Section, Table
from balance.games.colony.forecast.figures import ForecastFigures, rows_of
from balance.games.colony.forecast.warnings import obstacles, unarmed
from balance.games.colony.rules.tribes import TRIBES

CASES = {
    "next": "Next raid, from now",
    "ordinary": "Ordinary",
    "after_heavy_losses": "After heavy losses",
    "after_first_raid_mercy": "Once the first raid was a rout",
}
_HOME_TRIBES = {"desert": "egyptian", "jungle": "amazon", "taiga": "norsemen"}
_MAX_GAP_ROWS = 70


def sections(forecast: ForecastFigures) -> list[Section]:
    return [
        _outlook(forecast),
        _when(forecast),
        _level(forecast),
        _hordes(forecast),
        _tribes(forecast),
        _raiders(forecast),
        *_guards(forecast),
    ]


def brief(forecast: ForecastFigures) -> list[Section]:
    outlook, gaps = _outlook(forecast), _when(forecast).blocks[0]
    return [Section(outlook.title, [*outlook.blocks, gaps])]


def nights_range(shortest: float, longest: float) -> str:
    return (
        span(shortest, longest) if math.isfinite(longest) else Number(f"{number(shortest)} or more", shortest)
    )


def _outlook(forecast: ForecastFigures) -> Section:
    ordinary = next(gap for gap in rows_of(forecast, "gap_summary") if gap.case == "ordinary")
    now = next(row for row in rows_of(forecast, "steps") if row.step == forecast.step)
    blocks: list[Block] = [f"No raid can come now. {cause}" for cause in forecast.blockers]
    doubts = [] if blocks else obstacles(forecast.scenario)
    if forecast.scenario.world.difficulty == "peaceful":
        blocks.append(
            "The gaps below hold once that changes. Peaceful makes the modifier 0, so set another "
            "world.difficulty to see the hordes and raiders that would come."
        )
    elif blocks:
        blocks.append("The figures below hold once that changes.")
    else:
        blocks += filter(None, [unarmed(forecast.scenario)])
        verdict = " ".join(["The settings allow raids.", *doubts]) if doubts else "Nothing blocks raids."
        blocks.append(
            f"{verdict} At raid level {forecast.raid_level:,} and step {forecast.step}, "
            f"the next horde numbers {span(now.horde_min, now.horde_max)}."
        )
    blocks += [
        f"An ordinary gap is {nights_range(ordinary.shortest, ordinary.longest)} nights, "
        f"{number(ordinary.mean, 4)} on average ({number(ordinary.mean_hours)} hours of play). "
        f"No gap can be shorter than {number(ordinary.shortest)} nights.",
        f"On these server settings no raid announces more than {forecast.largest_horde}, and at most "
        f"{forecast.most_on_foot} raiders come on foot, as each landing's share is rounded up. "
        "Ships send waves, and so can bring more.",
        forecast.scenario._rules_in_use(),
        *(f"Warning: {warning}" for warning in forecast.warnings if warning not in doubts),
    ]
    return Section(f"Forecast for {forecast.scenario.name}", blocks, "rules")


def _when(forecast: ForecastFigures) -> Section:
    summary = [
        [
            CASES[gap.case],
            nights_range(gap.shortest, gap.longest),
            number(gap.mean, 4),
            number(gap.mean_hours),
        ]
        for gap in rows_of(forecast, "gap_summary")
    ]
    cases, chances = list(CASES)[1:], dict[int, dict[str, float]]()
    for gap in sorted(rows_of(forecast, "gaps"), key=lambda gap: gap.nights):
        if gap.case in cases:
            chances.setdefault(gap.nights, {})[gap.case] = gap.chance
    shown = sorted(heapq.nlargest(_MAX_GAP_ROWS, chances, key=lambda nights: max(chances[nights].values())))
    rows = [
        [
            number(nights),
            fixed(nights * forecast.scenario.world.hours_per_night, 1),
            *(percent(chances[nights].get(case, math.nan)) for case in cases),
        ]
        for nights in shown
    ]
    rules = forecast.scenario.rules
    delays = (
        f"Losses over {percent(rules.heavy_losses, 0)} are heavy, and that includes a rout. If a colony's first "
        "raid was a rout, the last column replaces the ordinary gap until the colony has outgrown those losses."
        if forecast.scenario.mod_build.rules["delays"]
        else "In this build, losses delay no raid."
    )
    blocks: list[Block] = [
        Table(["Gap", "Nights", "Mean", "Mean, hours"], summary),
        Table(
            ["Nights", "Hours", *(CASES[case] for case in cases)],
            rows,
            "The chance of each gap" if len(shown) == len(chances) else "The likeliest gaps",
        ),
        "These follow a raid that is over before the next nightfall; each further night that it lasts adds "
        f"one. {delays} Hours assume that nobody sleeps through a night.",
    ]
    return Section("When raids come", blocks, "rules")


def _level(forecast: ForecastFigures) -> Section:
    terms, era = forecast.level_terms, forecast.scenario.mod_build.rules
    by_level = ", ".join(map(str, era["hut_points"]))
    counted = [
        (
            True,
            f"{'Citizens' if era['child_points'] else 'Adults'}, {era['adult_points']} each",
            number(terms["adults"]),
        ),
        (era["skills_count"], "Their skills, 1 for each full 100 of an adult's sum", number(terms["skills"])),
        (True, f"Huts, {by_level} by level", number(terms["huts"])),
        (era["research_points"], f"Research, {era['research_points']} each", number(terms["research"])),
        (
            era["occupancy_counts"],
            f"× occupancy, of a capacity of {forecast.capacity}",
            fixed(terms["occupancy"], 3),
        ),
    ]
    rows = [
        *([term, points] for counts, term, points in counted if counts),
        [
            "Raid level" if forecast.scenario.colony.raid_level is None else "Raid level, as pinned",
            number(forecast.raid_level),
        ],
    ]
    return Section("Raid level", [Table(["Term", "Points"], rows)], "rules")


def _hordes(forecast: ForecastFigures) -> Section:
    rows = [
        [
            _step_label(row.step, forecast),
            fixed(row.modifier, 2),
            span(row.horde_min, row.horde_max),
            *map(number, (row.most_on_foot, row.cap_can_bind, row.cap_always_binds)),
        ]
        for row in rows_of(forecast, "steps")
    ]
    cap = forecast.scenario.server.max_raiders
    header = ["Step", "Modifier", "Horde", "Most on foot", "Cap can bind from level", "Always binds from"]
    note = f"The cap binds when {cap + 1} are announced. A dash ({NO_DATA}) means never."
    if forecast.scenario.mod_build.rules["over_cap"]:
        note += (
            f" Such a raid multiplies its own raiders' modifier, and the next horde, by {cap + 1}/{cap}; "
            "the tables leave that out."
        )
    return Section(f"Hordes at raid level {forecast.raid_level:,}", [Table(header, rows), note], "rules")


def _tribes(forecast: ForecastFigures) -> Section:
    landings = sorted(rows_of(forecast, "tribes"), key=lambda row: -row.chance)
    rows = [[row.tribe, "by ship" if row.by_ship else "on foot", percent(row.chance)] for row in landings]
    if (aborted := 1 - math.fsum(row.chance for row in landings)) > 1e-9:
        rows.append(["nobody", "no room for a drowned ship", percent(aborted)])
    note = (
        f"The next raid brings a ship with a chance of {percent(forecast.ship_chance)}. The table is for a raid's "
        "first landing; a large horde makes several. Both depend on world.biome and world.coast. "
        "To ask about one tribe, set raiders.tribe."
    )
    return Section("Who comes", [Table(["Tribe", "How", "Chance"], rows), note], "rules")


def _raiders(forecast: ForecastFigures) -> Section:
    scenario = forecast.scenario
    tribe = _HOME_TRIBES.get(scenario.world.biome, "barbarian")
    tribe = tribe if scenario.raiders.tribe == "any" else scenario.raiders.tribe.removesuffix("_ship")
    stats = {(row.step, row.tribe, row.role): row for row in rows_of(forecast, "raiders")}

    def cells(step: int, tribe: str) -> list[Number]:
        pair = stats[step, tribe, "melee"], stats[step, tribe, "chief"]
        return [
            Number(" / ".join(f"{getattr(one, name):.1f}" for one in pair))
            for name in ("health", "armour", "damage")
        ] + [Number(" / ".join(number(one.player_hits) for one in pair))]

    header = ["Health", "Armour", "Damage", "Player's hits to kill"]
    by_step = [
        [_step_label(row.step, forecast), *cells(row.step, tribe)] for row in rows_of(forecast, "steps")
    ]
    by_tribe = [[name, *cells(forecast.step, name)] for name in TRIBES]
    blocks: list[Block] = [
        f"Each cell gives a plain raider, then a chief. The player hits for {number(scenario.players.hit)} "
        f"(players.hit) with Raider's Bane {scenario.players.bane}. Armour includes what is worn; "
        "half of all captains wear a better set than the one shown.",
        Table(["Step", *header], by_step, f"The {tribe} tribe at each step"),
        Table(["Tribe", *header], by_tribe, f"Every tribe at step {forecast.step}"),
        f"A player's hit of over {number(forecast.reflected_above)} is reflected one time in five, "
        "and deals the player half its size: a hit of 40 or more can kill a player at full health."
        + " This player's is."
        * (scenario.players.hit > forecast.reflected_above),
    ]
    return Section("Raiders", blocks, "rules")


def _guards(forecast: ForecastFigures) -> list[Section]:
    header = ["Job", "Guards", "Health", "Armour", "Hit", "Interval, ticks", "Hits to kill", "Hits to die"]
    by_job = (vars(row).values() for row in rows_of(forecast, "guards"))
    rows = [[job, *(number(round(value, 1)) for value in stats)] for job, *stats in by_job]
    note = (
        f"Means for each job, with research and the server's multipliers. Hits are against a plain barbarian at step "
        f"{forecast.step}, without critical hits, shields or retreat. A dash ({NO_DATA}) means that no damage is dealt."
    )
    return [Section("Guards", [Table(header, rows), note], "rules")] if rows else []


def _step_label(step: int, forecast: ForecastFigures) -> str:
    return Number(f"{step} (now)", step) if step == forecast.step else number(step)
