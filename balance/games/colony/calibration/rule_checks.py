"""Whether the gap, size and modifier of each raid on record are possible, and if not, what would explain them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, product
from typing import Literal, NamedTuple

from balance.core.formatting import counted, number, span
from balance.games.colony.calibration.battles import level_at
from balance.games.colony.calibration.record import Recorded, latest_steps
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.forecast.gaps import gap_distribution
from balance.games.colony.rules import calendar, horde
from balance.games.colony.rules.world import DIFFICULTIES
from balance.games.colony.scenario.model import ColonyScenario

Cause = Literal["not allowed", "changed setting", "bad luck"]

CUT = 0.0101  # the mod cuts a recorded modifier to two decimals, so 1.8 can read 1.79
_STEPS = range(calendar.LOWEST_STEP, calendar.HIGHEST_STEP + 1)
_SHORTEST_DAY = 0.52  # of its full length, when players sleep at the first chance
_MORE_MANAGERS = 3
_MOST_LOST, _FEW_POINTS = 2.0, 8  # generous, as the capacity of the time is a guess
_JUMP = 10.0  # the cost of an unexplained change of step; a change of world difficulty costs 1


@dataclass(frozen=True)
class Surprise:
    """Something odd about a raid. `possible` is whether the rules allow it under the settings as given.

    `then` says what must have been different at the time, where many raids may show the same.
    """

    cause: Cause
    text: str
    possible: bool = True
    then: str = ""


class _Setting(NamedTuple):
    step: int
    world: int
    server: int

    @property
    def words(self) -> str:
        return f"{DIFFICULTIES[self.world]} at raid difficulty {self.server}"


class Judgement(NamedTuple):
    """One colony's raids, each judged under the settings of its time.

    Attributes:
        raids: The raids, with those settings.
        surprises: What is odd about each. A change of settings is marked on one raid, and not on all before it.
        changes: A sentence for each kind of setting that has changed.
    """

    raids: list[Recorded]
    surprises: list[list[Surprise]]
    changes: list[str]


def judged(raids: Sequence[Recorded]) -> Judgement:
    """Compare one colony's raids with the rules."""
    path, found = _likeliest_settings(raids), list[list[Surprise]]()
    for nth, past in enumerate(raids):
        before, is_last = raids[nth - 1] if nth else None, nth == max(path, default=None)
        modifier = _modifier(past, path.get(nth), before, path.get(nth - 1), is_last)
        found.append([*modifier, *_size(past), *_losses(past), *(_gap(past, before) if before else ())])
    latest = {one.then: nth for nth, own in enumerate(found) for one in own if one.then}
    return Judgement(
        [_restated(past, path.get(nth)) for nth, past in enumerate(raids)],
        [[one for one in own if latest.get(one.then, nth) == nth] for nth, own in enumerate(found)],
        [
            *_difficulty_changes(raids, path),
            *(f"At times up to raid {raids[nth].number}, {then}." for then, nth in latest.items()),
        ],
    )


def _restated(past: Recorded, setting: _Setting | None) -> Recorded:
    if setting is None or setting[1:] == _stated_settings(past):
        return past
    return replace(past, state=_with_difficulty(past.state, setting.world, setting.server))


@lru_cache(maxsize=64)
def _with_difficulty(state: ColonyScenario, world: int, server: int) -> ColonyScenario:
    return state.changed({"world.difficulty": DIFFICULTIES[world], "server.raid_difficulty": server})


def _difficulty_changes(raids: Sequence[Recorded], path: Mapping[int, _Setting]) -> list[str]:
    """Tell the history of the difficulty in one sentence, such as `... on easy until raid 78, then hard`."""
    if not path:
        return []
    today = _Setting(0, *_stated_settings(raids[-1]))
    spells = [
        (_Setting(0, *both), raids[max(own)].number)
        for both, own in groupby(sorted(path), lambda nth: path[nth][1:])
    ]
    settings = [one for one, _ in spells] + [today] * (spells[-1][0] != today)
    same_server = all(one.server == today.server for one in settings)
    *past, now = (DIFFICULTIES[one.world] if same_server else one.words for one in settings)
    told = [f"{words} until raid {last}" for words, (_, last) in zip(past, spells, strict=False)]
    return [f"The world was on {', then '.join([*told, now])}."] if told else []


def _stated_settings(past: Recorded) -> tuple[int, int]:
    return DIFFICULTIES.index(past.state.world.difficulty), past.state.server.raid_difficulty


def _candidates(past: Recorded) -> list[_Setting]:
    """List the steps and settings that give the raid's modifier. A horde over the cap raises it a little."""
    size = past.raid.horde
    over_cap = (
        {1.0, size / max(1, size - 1)} if size > 6 and past.state.mod_build.rules["over_cap"] else {1.0}
    )
    return [
        _Setting(step, world, server)
        for step, world, server in product(_STEPS, (1, 2, 3), range(1, 11))
        if any(
            -1e-6 <= (step / 10 + 0.2) * server / 5 * world / 2 * factor - past.raid.modifier < CUT
            for factor in (over_cap if size > past.state.server.max_raiders else {1.0})
        )
    ]


def _steps_after(before: Recorded, step: int, past: Recorded) -> range:
    """List the steps that can follow a raid, if the capacity then was from half to twice its estimate."""
    unseen = max(past.raid.empty_before, past.number - before.number - 1)
    best = calendar.step_after(step, before.loss_share / 2, pack_settings(before.state))
    most = (
        2 * before.loss_share * max(1.0, (before.state.colony.raid_level or 0) / max(1.0, level_at(before)))
    )
    worst = calendar.step_after(step, most, pack_settings(before.state))
    worst = calendar.LOWEST_STEP if unseen > past.raid.empty_before else worst
    return range(
        min(calendar.HIGHEST_STEP, worst + past.raid.empty_before),
        min(calendar.HIGHEST_STEP, best + unseen) + 1,
    )


def _change_cost(one: tuple[int, int], other: tuple[int, int]) -> float:
    """Score a change of settings. Changing the world's difficulty costs less, as it is the more common."""
    return (one[0] != other[0]) + 1.5 * (one[1] != other[1])


def _likeliest_settings(raids: Sequence[Recorded]) -> dict[int, _Setting]:
    """Find the steps and settings that explain the modifiers with the fewest changes (Viterbi's algorithm).

    The result is keyed by the raid's index. Paths that end at the scenario's own settings are preferred.
    """
    costs: dict[_Setting, float] = {}
    trail: list[tuple[int, dict[_Setting, _Setting | None]]] = []
    for nth, past in enumerate(raids):
        options = _candidates(past) if past.raid.modifier else []
        if not options:
            continue
        follows = bool(trail) and trail[-1][0] == nth - 1
        allowed = {
            last: _steps_after(raids[nth - 1], last.step, past) if follows else _STEPS for last in costs
        }
        reached: dict[_Setting, float] = {}
        trail.append((nth, {}))
        for option in options:
            routes = {
                last: cost + _change_cost(last[1:], option[1:]) + _JUMP * (option.step not in allowed[last])
                for last, cost in costs.items()
            }
            trail[-1][1][option] = min(routes, key=routes.__getitem__, default=None)
            reached[option] = min(routes.values(), default=0.0) + 0.01 * _change_cost(
                option[1:], _stated_settings(past)
            )
        costs = reached
    path: dict[int, _Setting] = {}
    known = (raids[-1].steps if trail and trail[-1][0] == len(raids) - 1 else None) or _STEPS
    chosen = min(
        costs,
        key=lambda one: (
            costs[one] + _change_cost(one[1:], _stated_settings(raids[-1])) + _JUMP * (one.step not in known)
        ),
        default=None,
    )
    for nth, sources in reversed(trail):
        assert chosen is not None
        path[nth], chosen = chosen, sources[chosen]
    return path


def _modifier(
    past: Recorded, setting: _Setting | None, before: Recorded | None, earlier: _Setting | None, is_last: bool
) -> Iterator[Surprise]:
    modifier, given = past.raid.modifier, _Setting(0, *_stated_settings(past))
    if not modifier:
        return
    if setting is None:
        yield Surprise("not allowed", f"No step, on any settings, gives its modifier of {modifier:g}.", False)
        return
    possible = not is_last or setting[1:] == given[1:]
    if before and earlier and earlier[1:] != setting[1:]:
        ratio = modifier / before.raid.modifier
        moved = {2.0: "doubled", 3.0: "tripled", 0.5: "halved"}.get(round(ratio, 2), "gone")
        change = f"the world went from {DIFFICULTIES[earlier.world]} to {DIFFICULTIES[setting.world]}"
        if {earlier.server, setting.server} != {given.server}:
            change = f"the settings went from {earlier.words} to {setting.words}"
        start = "stayed at" if ratio == 1 else f"{moved} from {before.raid.modifier:g} to"
        text = f"The modifier had {start} {modifier:g}."
        yield Surprise(
            "changed setting",
            f"{text} No move of the step explains that. It fits if {change}.",
            possible,
        )
    elif before and earlier and setting.step not in _steps_after(before, earlier.step, past):
        moved = "stayed at" if earlier.step == setting.step else f"went from {earlier.step} to"
        text = f"The step {moved} {setting.step}, which the raid before it cannot have caused."
        yield Surprise("not allowed", text, False)
    elif not possible:
        text = f"Its modifier of {modifier:g} does not fit {given.words}. It fits {setting.words}."
        yield Surprise("changed setting", text, False)


def sizes_at(
    past: Recorded, raid_level: float, more_managers: int = 0, capped: bool = True
) -> tuple[float, float]:
    """Work out the least and most raiders at a raid level. Its `steps` bound a modifier that is not on record."""
    steps = past.steps
    settings, rules, recorded = pack_settings(past.state), past.state.rules, past.raid.modifier
    cap = past.state.server.max_raiders
    # The recorded modifier is truncated. It includes this raid's over-cap factor; the size used the previous raid's.
    over_cap = horde.over_cap_factor(cap + 1, settings)
    lowest = recorded / (over_cap if past.raid.horde > cap else 1)
    highest = recorded + CUT
    if not recorded:
        lowest = horde.difficulty_modifier(steps[0], 1.0, settings) if steps else 0.0
        highest = horde.difficulty_modifier((steps or _STEPS)[-1], over_cap, settings)
    per_modifier = (
        min(raid_level, 1e9)
        / rules.levels_per_raider
        * (1 + max(0, past.state.players.count + more_managers) * rules.player_bonus)
    )
    least, most = (
        1 + math.floor(min(cap if capped else 1e9, per_modifier * factor))
        for factor in (lowest * (1 - rules.horde_spread), highest * (1 + rules.horde_spread))
    )
    return least, most


def _size(past: Recorded) -> Iterator[Surprise]:
    size, (lowest, highest), cap = past.raid.horde, past.levels, past.state.server.max_raiders
    if sizes_at(past, lowest, -_MORE_MANAGERS)[0] <= size <= sizes_at(past, highest)[1]:
        return
    if cap + 1 < size <= min(sizes_at(past, highest, capped=False)[1], horde.MAX_HORDE):
        text = f"{size:,} raiders are more than the cap of {cap} lets come. The cap must have been higher."
        yield Surprise("changed setting", text, False, "the raider cap was higher")
        return
    if past.state.world.difficulty == "peaceful":
        text = "No raid comes on peaceful. The world must have been harder."
        yield Surprise("changed setting", text, False, "the world was harder")
        return
    known = past.state.colony.raid_level or 0
    possible = f"{span(*sizes_at(past, known))} are possible at raid level {known:,}"
    if sizes_at(past, highest)[1] < size <= sizes_at(past, highest, _MORE_MANAGERS)[1]:
        text = f"{size:,} raiders came where {possible}. More managers present would explain it."
        yield Surprise("changed setting", text, then="more owners or officers were present")
    elif not past.raid.modifier and sizes_at(past, highest)[1] < size <= sizes_at(_on_hard(past), highest)[1]:
        text = f"{size:,} raiders came where {possible}. A harder world would explain it."
        yield Surprise("changed setting", text, False, "the world was harder")
    else:
        yield Surprise("not allowed", f"{counted(size, 'raider')} cannot come: {possible}.", False)


def _on_hard(past: Recorded) -> Recorded:
    return _restated(past, _Setting(0, DIFFICULTIES.index("hard"), past.state.server.raid_difficulty))


def _losses(past: Recorded) -> Iterator[Surprise]:
    """Flag losses far above the capacity. Raiders leave at half of it, so the record must be another colony's."""
    if past.loss_share > _MOST_LOST and past.raid.losses > _FEW_POINTS:
        text = f"{past.raid.losses:,} loss points are more than this colony can lose. Is it the one that met the raid?"
        yield Surprise("not allowed", text, False)


def gap_days(past: Recorded, before: Recorded) -> float:
    """Measure the gap in days of the game's clock. Nights slept through make it look shorter than it was."""
    timed = past.timed and before.timed
    return (past.raid.tick - before.raid.tick) / pack_settings(past.state).day_ticks if timed else math.nan


def _gap(past: Recorded, before: Recorded) -> Iterator[Surprise]:
    """Flag a gap that is too short. None is too long, since the counter stops while nobody is online."""
    settings, days = pack_settings(past.state), gap_days(past, before)
    heavy = before.loss_share > past.state.rules.heavy_losses
    shortest = gap_distribution(settings, calendar.heavy_loss_delay(settings) * heavy).shortest
    if days < 0:
        yield Surprise("not allowed", "Its day is before that of the raid listed before it.", False)
    elif days + 1 < shortest * _SHORTEST_DAY:  # a day more, as some records give only whole days
        text = (
            f"It came {counted(round(days, 1), 'day')} after the raid before, and no gap"
            f"{' after heavy losses' * heavy} is under {number(shortest)} nights, even if every night is slept through."
        )
        if days < 1:
            yield Surprise("not allowed", f"{text} Only a command starts a raid so soon.", False)
        else:
            text += " The minimum was lower then, or a command started it."
            yield Surprise(
                "changed setting", text, False, "the minimum gap was shorter, or commands started raids"
            )


def contradiction(scenario: ColonyScenario, capacity: int) -> str | None:
    """Explain why the latest raid cannot have been fought on the scenario's difficulty, if it cannot."""
    if not scenario.colony.history:
        return None
    colony, steps, stated = scenario.colony, latest_steps(scenario, capacity), scenario.world.difficulty
    past = Recorded("", len(colony.history), colony.history[-1], scenario, colony.step, (0.0, math.inf))
    if not past.raid.modifier:
        return "The world is on peaceful, yet the colony has been raided." if stated == "peaceful" else None
    server = scenario.server.raid_difficulty
    worlds = {one.world for one in _candidates(past) if one.step in steps and one.server == server}
    fitting = [DIFFICULTIES[world] for world in sorted(worlds)]
    if stated in fitting:
        return None
    return (
        f"The world's difficulty, {stated}, contradicts the latest raid: with a raid difficulty of "
        f"{server}, its modifier of {past.raid.modifier:g} fits {' or '.join(fitting) or 'no difficulty'}."
    )
