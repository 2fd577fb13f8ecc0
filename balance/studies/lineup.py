"""The scenarios of a gate or a tuning, with their grids and matchups expanded, and what each check measures in them."""

import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from balance.core.errors import InputError, brief
from balance.core.expressions import Term, parse
from balance.core.formatting import listed
from balance.game import SHARE, Metric
from balance.game.registry import game_of
from balance.loading.scenarios import Draft
from balance.loading.studies import Band, StudyFile
from balance.run.joined import Joined
from balance.run.metrics import Expression, metric_named
from balance.run.result import Result
from balance.scenario.model import Scenario, show_value
from balance.scenario.origins import Origin
from balance.studies.bands import require_shares
from balance.studies.contest import Contest, ContestTable, over_both_seats
from balance.studies.sweep.spec import MAX_CELLS, axes_of

EXPANDING_KEYS = ("grid", "matchups")
_BOTH_SEATS = Term(lambda runs: over_both_seats(runs["first"], runs["second"]), needs=("first", "second"))


class Member(NamedTuple):
    """One scenario to simulate: the name of its table (`owner`), and the `values` that a grid or a seating gave it.

    `absent` holds the options of a contest that do not play in it.
    """

    owner: str
    scenario: Scenario
    values: Mapping[str, Any]
    absent: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Measure:
    """A metric of the member called `name`, or else of several members joined run by run.

    `parts` gives the member and the metric behind each joined column. They are a pairing's two seatings, or with
    `across`, the scenarios that an expression names.
    """

    name: str
    metric: Metric
    parts: Mapping[str, tuple[str, Metric]] = field(default_factory=dict)
    across: bool = False

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(member for member, _ in self.parts.values())) or [self.name]


def with_joined(results: Mapping[str, Result], measures: Iterable[Measure]) -> dict[str, Result]:
    """Add to the members' results one for each name under which several are measured together."""
    columns: dict[str, dict[str, tuple[Result, Metric]]] = {}
    for measure in measures:
        for column, (member, metric) in measure.parts.items():
            columns.setdefault(measure.name, {})[column] = results[member], metric
    return {**results, **{name: Joined(own) for name, own in columns.items()}}


class Lineup:
    """The `[scenarios.NAME]` tables of a file.

    Attributes:
        scenarios: Each table's scenario, before any grid or seating.
        members: Every scenario to simulate, by a label that starts with its table's name.
    """

    def __init__(
        self, file: StudyFile, tables: Mapping[str, Any], overrides: Mapping[str, Any] | None
    ) -> None:
        self.scenarios: dict[str, Scenario] = {}
        self.members: dict[str, Member] = {}
        self._points: dict[str, tuple[Member, Contest | None]] = {}
        for name, (draft, asked) in _drafts(file, tables, overrides).items():
            self.scenarios[name] = draft.build(name)
            try:
                for label, point in self._grid(name, draft, asked.get("grid"), file).items():
                    self._add(label, point, asked.get("matchups"))
            except InputError as error:
                raise file.error(f"scenario {brief(name)}: {error}") from None

    def _grid(self, name: str, draft: Draft, grid: Any, file: StudyFile) -> dict[str, Member]:
        if grid is None:
            return {name: Member(name, self.scenarios[name], {})}
        if not (axes := axes_of(grid)):
            raise InputError("its grid has no axis. Give one, such as grid = { KEY = [40, 80] }.")
        self._make_room(math.prod(len(axis.points) for axis in axes))
        keys, found = [key for axis in axes for key in axis.keys], dict[str, Member]()
        for number, points in enumerate(itertools.product(*(axis.points for axis in axes)), 1):
            values = dict(zip(keys, itertools.chain(*points), strict=True))
            label = _label(name, values)
            label += f" (cell {number})" * (label in found)
            cell = draft.overlaid(values, Origin(f"{file.where} grid", "file"), file.folder)
            found[label] = Member(name, cell.build(label), values)
        return found

    def _add(self, label: str, point: Member, matchups: Any) -> None:
        if matchups is None:
            self.members[label], self._points[label] = point, (point, None)
            return
        if not isinstance(matchups, Mapping):
            raise InputError('matchups is a table, such as { sides = ["a", "b"], win = "a_wins" }.')
        contest = Contest.of(point.scenario, StudyFile.open(matchups, "matchups").validated(ContestTable))
        self._make_room(2 * len(contest.pairings))
        self._points[label] = point, contest
        for seats in itertools.permutations(contest.options, 2):
            values = contest.seating(*seats)
            self.members[_label(label, values)] = Member(
                point.owner,
                point.scenario.changed(values, "matchups", _label(label, values)),
                {**point.values, **values},
                frozenset(str(one) for one in contest.options if one not in seats),
            )

    def _make_room(self, count: int) -> None:
        if len(self.members) + count > MAX_CELLS:
            raise InputError(f"its {count:,} cells take the file over the limit of {MAX_CELLS:,}.")

    def measures(self, owner: str | None, band: Band) -> list[Measure]:
        """List what a check or target measures: in every cell or pairing of one table, or of all if `owner` is None."""
        across = self._across(band.metric)
        found = [across] if across else list(self._within(owner, band))
        for measure in found:
            require_shares(band, measure.metric)
        return found

    def _within(self, owner: str | None, band: Band) -> Iterator[Measure]:
        for label, (point, contest) in self._points.items():
            if owner not in (None, point.owner):
                continue
            metric = metric_named(game_of(point.scenario), band.metric)
            if contest is None:
                yield Measure(label, metric)
                continue
            seatings = {
                seats: _label(label, contest.seating(*seats))
                for seats in itertools.permutations(contest.options, 2)
            }
            if metric.name != contest.score.name:
                yield from (Measure(name, metric) for name in seatings.values())
                continue
            chance = Expression(
                metric.name, "share", "Chance over both seats", metric.basis, SHARE, term=_BOTH_SEATS
            )
            # Limits that are centred on a half say the same of both options, so one of the two will do.
            least, most = band.limits
            for a, b in contest.pairings if least == -most or math.isclose(least + most, 1) else seatings:
                parts = {"first": (seatings[a, b], contest.score), "second": (seatings[b, a], contest.score)}
                yield Measure(f"{label}, {a} against {b}", chance, parts)

    def _across(self, text: str) -> Measure | None:
        """Read an expression whose metrics are prefixed by scenarios' names, or return None if none is."""
        names = "|".join(map(re.escape, sorted(self.scenarios, key=len, reverse=True)))
        parts: dict[str, tuple[str, Metric]] = {}

        def column(match: re.Match[str]) -> str:
            name, game = match[1], game_of(self.scenarios[match[1]])
            if any(one.name == match[0] for one in game.metrics):
                return match[0]
            if name not in self.members:
                raise InputError(f"{match[0]} has no single value, as {name} is a grid or a set of matchups.")
            alias = re.sub(r"^(?=\d)|\W", "_", name) + "." + match[2].replace("=", "_")
            parts[alias] = name, metric_named(game, match[2])
            return alias

        plain = re.sub(rf"(?<![\w.'\"])({names})\.([^\W\d][\w.]*(?:=\w+)?)", column, text.strip())
        if not parts:
            return None
        terms = {
            alias: Term.column(alias, "condition" if one.binary else "number", one.bounds, one.unit)
            for alias, (_, one) in parts.items()
        }
        if any(
            terms[alias].kind == "condition" for alias in terms.keys() & re.findall(r"/\s*([\w.]+)", plain)
        ):
            raise InputError(
                f"{brief(text, 100)} divides by a share, but it is evaluated run by run, where a share is 0 or 1. "
                "Write a difference, such as a.win - 2 * b.win."
            )
        term, level = parse(plain, terms)
        binary, units = term.kind == "condition" and level is None, {one.unit for one in terms.values()}
        unit = "share" if binary else units.pop() if len(units) == 1 else ""
        unit = "points" if unit == "share" and term.bounds[0] < 0 else unit
        metric = Expression(text.strip(), unit, text, "model", term.bounds, binary, term=term, level=level)
        members = sorted({name for name, _ in parts.values()})
        return Measure(listed(members) if members[1:] else f"{members[0]} alone", metric, parts, across=True)


def _label(name: str, values: Mapping[str, Any]) -> str:
    return ", ".join([name, *(f"{key}={show_value(value, 200)}" for key, value in values.items())])


def without(tables: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """Remove some keys from each scenario that is written as a table."""
    return {
        name: {key: table[key] for key in table if key not in keys} if isinstance(table, Mapping) else table
        for name, table in tables.items()
    }


def _drafts(
    file: StudyFile, tables: Mapping[str, Any], overrides: Mapping[str, Any] | None
) -> dict[str, tuple[Draft, dict[str, Any]]]:
    """Open each table, and set aside its `grid` and `matchups`, unless its game has parameters of those names."""
    found = {}
    for name, draft in file.drafts(without(tables, EXPANDING_KEYS), overrides).items():
        given = [key for key in EXPANDING_KEYS if isinstance(tables[name], Mapping) and key in tables[name]]
        asked = {key: tables[name][key] for key in given if not draft.takes(key)}
        if len(asked) < len(given):
            own = {key: value for key, value in (overrides or {}).items() if draft.takes(key)}
            draft = file.drafts(without({name: tables[name]}, asked), own)[name]
        found[name] = draft, asked
    return found
