"""What several views share: the assumptions, the provenance, and the labels for a figure's source."""

from collections.abc import Callable, Iterable, Mapping

from balance.core.formatting import counted, span
from balance.document.blocks import Basis, Block, Section, Table
from balance.game import Game
from balance.run.result import Result
from balance.scenario.model import Scenario, parameter_table, value_text
from balance.scenario.origins import DEFAULT
from balance.stats.subgroups import Clause, Rule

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
        caption = counted(len(rows), f"{source} value")
        table = Table(["Key", "Value", "Plausible", "Meaning"], rows, caption, folded=len(rows) > 40)
        sections += [Section(title, [text, table])] if rows else []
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
        blocks.append(parameter_table(given, "The values that this scenario sets", folded=len(given) > 25))
    blocks.append(parameter_table(parameters, f"All {len(parameters):,} parameters", folded=True))
    return Section(title, blocks)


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
