"""What several views share: plain words for keys and metrics, and the frame and folded sections of a page."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from balance.core.formatting import counted, listed, span
from balance.document.blocks import Basis, Block, Section, Table
from balance.document.page import Page
from balance.game import Game, Metric
from balance.game.registry import game_of
from balance.run.result import Result, report_of
from balance.scenario.model import Scenario, parameter_table, show_value, value_text, worded
from balance.scenario.model import provenance as provenance_of
from balance.scenario.origins import DEFAULT
from balance.stats.subgroups import Clause, Rule

_MAX_NAMED = 3
_UNSURE = {
    "fitted": (
        "Fitted values",
        "These are estimated from records of real play, and the plausible range is the uncertainty of that estimate. "
        "A value that is drawn differs from run to run, so its uncertainty is part of every result.",
    ),
    "assumed": (
        "Assumptions",
        "The game does not document these values, so they are the modeller's judgement. "
        "Comparisons between scenarios depend on them less than absolute values do. "
        "The command balance sensitivity shows how far they move an answer.",
    ),
}


def framed(page: Page, kind: str, *scenarios: Scenario) -> Page:
    """Add to a page the name of its game and its kind, the rules in use, and the labels of its figures' sources."""
    game = game_of(scenarios[0])
    return replace(
        page, kicker=f"{game.title} · {kind}", rules=rules_in_use(scenarios), labels=basis_labels(game)
    )


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def small(text: str) -> str:
    """Lower the first letter of a sentence, unless its first word has other capitals."""
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def key_words(key: str) -> str:
    """Name a parameter in words: `server.max_players` is "max players", and `units.mage.atk` is "mage atk"."""
    parts = key.split(".")
    kept = parts[-1:] if len(parts) == 2 and "_" in parts[-1] else parts[-2:]
    return " ".join(kept).replace("_", " ").replace("*", "every")


def value_words(scenario: Scenario, key: str, value: object) -> str:
    return show_value(worded(scenario, key, value), 30)


def measure(metric: Metric) -> str:
    """Name a metric in words, for the middle of a sentence."""
    return small(metric.description or metric.name)


def in_points(change: str) -> str:
    """Spell out the unit of a difference of shares, for a sentence."""
    return change.replace(" pts", " points")


def some(names: Sequence[str]) -> str:
    """List the first few names, and count the rest."""
    rest = len(names) - _MAX_NAMED
    return listed([*names[:_MAX_NAMED], f"{rest:,} more"] if rest > 1 else names)


def setup(scenario: Scenario, varied: Iterable[str] = ()) -> str:
    """Name a scenario, with the values that were given beside it, such as by `--set`, other than the `varied` ones."""
    values, skipped = scenario.values(), set(varied)
    given = [
        f"{key_words(key)} {value_words(scenario, key, values[key])}"
        for key, origin in provenance_of(scenario).origins.items()
        if origin.kind == "option" and key in values and key not in skipped
    ]
    return f"{scenario.name} with {some(given)}" if given else scenario.name


def uneventful(results: Sequence[Result], noun: str) -> list[str]:
    """Say why nothing happened in some of a study's results, if that is so. `noun` is its word for a result."""
    reasons = Counter(filter(None, (report_of(result).uneventful() for result in results)))
    return [
        reason
        if count == len(results)
        else f"In {count:,} of the {counted(len(results), noun)}, {small(reason)}"
        for reason, count in reasons.most_common(2)
    ]


def assumptions(scenario: Scenario) -> list[Section]:
    """List the fitted values and the assumed ones, each in a section if there are any."""
    sections = []
    for source, (title, text) in _UNSURE.items():
        rows = [
            [
                one.key,
                value_text(one),
                span(*one.declared.plausible) if one.declared.plausible else "",
                one.declared.description,
            ]
            for one in scenario.parameters()
            if one.declared.source == source
        ]
        table = Table(["Key", "Value", "Plausible", "Meaning"], rows)
        sections += [Section(f"{title} ({len(rows)})", [text, table], folded=True)] if rows else []
    return sections


def provenance(result: Result, title: str = "Scenario, seed and versions") -> Section:
    """Make the section that records a result's versions, seed and parameter values."""
    parameters = list(result.scenario.parameters())
    given = [one for one in parameters if one.origin != DEFAULT]
    blocks: list[Block] = [
        f"Made by balance {result.version} with {result.game.name} ruleset {result.ruleset}, "
        f"seed {result.seed} and {counted(result.count, 'run')}. "
        "The same scenario, seed and ruleset give the same runs with any number of workers.",
    ]
    if given:
        blocks.append(parameter_table(given, "The values that this scenario sets"))
    blocks.append(parameter_table(parameters, f"All {len(parameters):,} parameters", folded=True))
    return Section(title, blocks, folded=True)


_BASES: dict[Basis, tuple[str, str]] = {
    "rules": ("game rules", "Follows from the game's rules alone."),
    "mixed": ("rules + model", "The game's rules, applied to assumed values or to the model's outcomes."),
    "model": ("our model", "Depends on our model of play, and on its assumed and fitted values."),
}


def basis_labels(game: Game) -> Mapping[Basis, tuple[str, str]]:
    """Give a label and an explanation for each source of a figure, if the game tells them apart."""
    return _BASES if len({metric.basis for metric in game.metrics}) > 1 else {}


def rules_in_use(scenarios: Iterable[Scenario]) -> list[str]:
    """Return one sentence for each distinct version of the game's rules that the scenarios use."""
    return list(filter(None, dict.fromkeys(one._rules_in_use() for one in scenarios)))


def in_words(rule: Rule, phrase: Callable[[str], str]) -> str:
    """Write a rule in words. `phrase` gives a statement for a true-or-false feature, and a noun for any other."""
    return " and ".join(_clause_words(clause, phrase(clause.feature)) for clause in rule)


def _clause_words(clause: Clause, name: str) -> str:
    if isinstance(clause.value, bool):
        return name if clause.value else f"it is not so that {name}"
    value = (
        f"{clause.value:,.4g}"
        if isinstance(clause.value, float) and abs(clause.value) < 1e4
        else clause.value
    )
    relation = {"==": "is", ">=": "is at least", "<=": "is at most"}[clause.relation]
    return f"{name} {relation} {value}"
