"""Classifying the sentence that the game wrote for a death. No part of the sentence is passed on."""

import re
import tomllib
from functools import cache
from typing import NamedTuple

from balance.games.colony.scenario.builds import DATA


class Cause(NamedTuple):
    """The fields of the same names in `PastDeath`."""

    cause: str = "unknown"
    attacker: str = ""
    role: str = ""


@cache
def _patterns() -> dict[str, dict[str, str]]:
    return tomllib.loads((DATA / "death_causes.toml").read_text(encoding="utf-8"))


def _first(table: str, text: str) -> str:
    return next((name for name, pattern in _patterns()[table].items() if re.search(pattern, text)), "")


def classify(sentence: str, victim: str = "") -> Cause:
    """Find a death's cause, and the tribe or family of any mob that the sentence names."""
    text = re.sub(
        r"\[.*?(\]|$)|§.", "", sentence.replace(victim, "") if victim else sentence
    )  # AI state or weapon
    text = text.strip().lower().removeprefix("citizen")
    if text.startswith("death."):  # an untranslated key, such as death.attack.entity.minecolonies.chiefpirate
        text = " ".join(re.sub(r"(camp|drowned|archer|chief|spear)|\.", r" \1 ", text).split())
    bystander = _first("not_raiders", text)
    tribe = "" if bystander else _first("tribes", text)
    attacker = bystander or tribe or _first("mobs", text)
    if hazard := _first("hazards", text):
        return Cause(hazard, "" if attacker == "other" else attacker)
    if tribe:
        return Cause("raider", tribe, _first("roles", text) or "melee")
    return Cause("mob", attacker) if attacker else Cause()
