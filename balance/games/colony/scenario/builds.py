"""Parsing the name of a MineColonies build, and looking up its rules in `data/eras.toml`."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from balance.core.compile import Record
from balance.core.errors import brief
from balance.core.records import new_record, record

DATA = Path(__file__).parents[1] / "data"
_TABLE = tomllib.loads((DATA / "eras.toml").read_text(encoding="utf-8"))
_LINES: dict[str, Any] = _TABLE["lines"]

DEFAULT_BUILD: str = _TABLE["default"]
LATEST = "latest"
ERA = record(
    **{
        name: (type(value[0]), len(value)) if isinstance(value, list) else type(value)
        for name, value in _TABLE["first"].items()
        if name != "era"
    }
)
"""A build's rules as kernels read them."""

_MINECRAFT = r"(?P<minecraft>(1\.[12]\d|2\d\.\d{1,2})(\.\d{1,2})?)"
_NUMBER = r"(?P<series>[01]\.\d{1,2})\.(?P<number>\d{1,5})"
_FORMS = [
    re.compile(rf"(minecolonies-)?{form}([-+_ ][\w.+() -]*|\.jar)?")
    for form in (f"{_MINECRAFT}-{_NUMBER}", f"{_NUMBER}-{_MINECRAFT}")
] + [re.compile(_MINECRAFT)]


@dataclass(frozen=True)
class Build:
    """One build of the mod.

    Attributes:
        name: The build in words, such as "1.20.1-1.1.644".
        line: The branch of the mod that gives the rules, named by its Minecraft version.
        rules: The values of `data/eras.toml` that hold for it.
        unsure: The names of the rules that it may or may not have.
        caveats: What users should know of how its rules were learnt.
    """

    name: str
    line: str
    rules: Mapping[str, Any]
    unsure: frozenset[str]
    caveats: tuple[str, ...]

    @property
    def era(self) -> str:
        return str(self.rules["era"])

    def packed(self) -> Record:
        era = new_record(ERA)
        for name in ERA.names or ():
            era[name] = self.rules[name]
        return era


@lru_cache(maxsize=256)
def build_named(version: str, minecraft: str | None = None) -> Build:
    """Find the build that a value of `rules.mod_version` names, or raise ValueError.

    An era is a range of builds with the same raid rules, named by a letter. An era or `latest` resolves to a build
    for the Minecraft version `minecraft`, if there is one.
    """
    word = version.strip().lower()
    letter = "F" if word == LATEST else word.upper()
    own = _line_of(minecraft or "")
    lines = [*([own[0]] if own else []), "1.20.1", *_LINES]
    line = next((line for line in lines if letter in _LINES[line].get("eras", ())), None)
    if line and word == LATEST:
        return _build(line, _LINES[line]["newest"])
    if line:
        return _build(line, _LINES[line]["eras"][letter], stands_for=f"any build of era {letter}")

    parts = next((match.groupdict() for form in _FORMS if (match := form.fullmatch(word))), {})
    if not (found := _line_of(parts.get("minecraft", ""))):
        raise ValueError(
            f"{brief(version)} is not a known build. Give one as its jar spells it, with its Minecraft version "
            f"({DEFAULT_BUILD} or 1.1.806-1.21.1), a Minecraft version from 1.16.5 on, an era from A to F, "
            f"or {LATEST}."
        )
    line, number = found
    if line != parts["minecraft"]:
        return _build(line, number, stands_for=f"Minecraft {parts['minecraft']}")
    if "number" not in parts:
        return _build(line, number)
    return _build(line, int(parts["number"]), parts["series"])


def is_build(version: str) -> bool:
    try:
        build_named(version)
    except ValueError:
        return False
    return True


def _line_of(minecraft: str) -> tuple[str, int] | None:
    """Find the branch of the mod whose rules a Minecraft version gets, and that branch's default build."""
    if minecraft in _LINES:
        return minecraft, _LINES[minecraft]["newest"]
    stand_ins = _TABLE["stand_ins"].items()
    return next(((line, build) for form, (line, build) in stand_ins if re.fullmatch(form, minecraft)), None)


def _build(line: str, number: int, series: str = "1.1", stands_for: str = "") -> Build:
    name = f"{series}.{number}-{line}" if line == "1.21.1" else f"{line}-{series}.{number}"
    name = name if number else f"the last build for {line}"
    rules, unsure, caveats = dict(_TABLE["first"]), set[str](), []
    reported = []
    for change in _TABLE["changes"]:
        applies = number >= change["from"].get(line, number + 1)
        first, last = change.get("unsure", {}).get(line, (0, -1))
        source = " (second-hand)" if change.get("second_hand") else ""
        rules |= change["rules"] if applies else {}
        if first <= number <= last:
            unsure |= change["rules"].keys()
            taken = "made" if applies else "not yet made"
            caveats.append(f"It may or may not have this change, taken as {taken}: {change['what']}{source}.")
        elif applies and source:
            reported.append(change["what"])
    if reported:
        caveats.append(f"Second-hand, from bug reports, modpacks and ports: {'; '.join(reported)}.")
    newest = _LINES[line]["newest"]
    if not rules["ranger_factor"]:
        caveats.append("By a fault of this build, rangers deal no damage.")
    if not rules["axes_count"]:
        caveats.append("By a fault of this build, an axe deals 3 plus its wear. Axes are played as new.")
    if number and not newest:
        caveats.append(f"The rules were read from the last build for {line}, and earlier ones may differ.")
    if number > newest > 0:
        caveats.append(f"It is newer than {newest}, the last build known, whose rules it gets.")
    if stands_for:
        unsure |= rules.keys()
        caveats.insert(0, f"It stands in for {stands_for}, whose own rules may differ.")
    return Build(name, line, rules, frozenset(unsure), tuple(caveats))
