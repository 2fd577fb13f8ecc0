"""The settings in force, and the nearest that suit every colony."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from balance.core.formatting import counted, listed, percent
from balance.document.blocks import Block, Command, Finding, Table
from balance.games.colony.readers.packs import SETTINGS
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.scenario.server_keys import (
    SPELLINGS,
    bare,
    read_entries,
    reads,
)
from balance.games.colony.scenario.world import Server
from balance.games.colony.studies.outlook import NEXT_RAIDS, SUFFERING_RISK, Outlook
from balance.games.colony.studies.settings import SAFE_SHARE
from balance.scenario.model import provenance, show_value


def file_entries(scenario: ColonyScenario) -> Sequence[Any]:
    return scenario.server_file.content if scenario.server_file else ()


def settings_table(scenario: ColonyScenario, folded: bool = False) -> Table:
    """Mark each setting as read from the server file, defaulted, dropped by the game, or set over the file."""
    entries, rows = file_entries(scenario), []
    taken = read_entries(entries, scenario.named_build).taken
    for setting in Server.model_fields:
        key, spellings = f"server.{setting}", {bare(one) for one in SPELLINGS[setting]}
        origin = provenance(scenario).origins.get(key)
        written = taken.get(setting) or [entry for entry in entries if bare(entry.key) in spellings]
        status = "read" if taken.get(setting) else "dropped" if written else "defaulted"
        if origin and origin.kind != "saved" and not scenario.is_from_server_file(key):
            status = f"set by {origin}"
        elif origin and not entries:  # a stored result keeps the values, and not the file
            status = "read"
        if (
            written
            or origin
            or reads(SPELLINGS[setting][0], scenario.mod_build) is not False
            or len(spellings) > 1
        ):
            name = (
                written[0].key.rpartition(".")[2]
                if written
                else _key_for(setting, scenario).partition(".")[2]
            )
            rows.append([name, key, show_value(scenario[key]), status])
    return Table(
        ["In the file", "Setting", "Value", "Status"], rows, "Every raid setting" if folded else "", folded
    )


def in_force(scenario: ColonyScenario) -> str:
    server = scenario.server
    guards = (
        ""
        if server.guard_health == server.guard_damage == 1
        else f" Guards have ×{server.guard_health:g} health and ×{server.guard_damage:g} damage."
    )
    return (
        f"The world is on {scenario.world.difficulty}, with a raid difficulty of {server.raid_difficulty}, a cap of "
        f"{server.max_raiders} raiders, and at least {server.minimum_nights} quiet nights between raids.{guards}"
    )


def _key_for(setting: str, scenario: ColonyScenario) -> str:
    """Choose the spelling that the build reads, or else the one in the file."""
    spellings, present = SPELLINGS[setting], {entry.key for entry in file_entries(scenario)}
    own = [key for key in spellings if reads(key, scenario.named_build)]
    return next(iter([*own, *(key for key in spellings if key in present), *spellings]))


def lines_to_paste(changes: Mapping[str, Any], scenario: ColonyScenario) -> str:
    values = {
        _key_for(key.removeprefix("server."), scenario).partition(".")[2]: value
        for key, value in changes.items()
    }
    return tomlkit.dumps({"combat": values}).strip()


def suggestion(outlooks: Sequence[Outlook], searches: Sequence[Mapping[str, Any]] | None) -> list[Block]:
    """Say which settings suit the colonies, from the stored `searches` of `searches_for`."""
    raided = [one for one in outlooks if one.ahead]
    if not raided and not all(one.exact.blockers for one in outlooks):
        nights = counted(outlooks[0].scenario.nights, "night")
        return [f"Too few raids fall within {nights} to judge the risk or the settings by. Raise `nights`."]
    if not raided:
        return ["No colony can be raided now, so there is nothing to judge the settings by."]
    all_bored = all(one.is_bored for one in raided)
    if not all_bored and not any(one.is_suffering for one in raided):
        hit = any({"just routed", "just hit hard"} & set(one.flags) for one in raided)
        text = (
            f"No change of settings is suggested, as no colony's risk of a heavy loss in the next {NEXT_RAIDS} raids "
            f"reaches {percent(SUFFERING_RISK, 0)}."
        )
        if at_risk := [one.label.lower() for one in raided if one.is_at_risk]:
            text += f" In the longer run, {listed(at_risk)} will need stronger defences."
        return [Finding(text + " A heavy loss has just happened, so keep watch." * hit)]

    if not searches:
        return [
            "For settings that suit the colonies better, use balance run, or store this result with out=."
        ]
    found = searches[0]
    if found["met"] and not found["changes"]:
        return [Finding("No nearby settings clearly suit the colonies better than these.")]
    aim = f"the risk of a heavy loss in the next {NEXT_RAIDS} raids is under {percent(1 - SAFE_SHARE, 0)}"
    if found["met"]:
        whose = " for every colony" * (len(raided) > 1) + ", and yet raids cost something" * all_bored
        text = (
            f"These are the nearest settings at which {aim}{whose}. They replace the same keys in {SETTINGS}:"
        )
        return [Finding(text), Command(lines_to_paste(found["changes"], raided[0].scenario))]
    if all_bored:
        return [
            Finding("Raids are no threat here, and no raid difficulty was found that makes them one safely.")
        ]
    missed = found["missed"]
    names, rest = (
        [one.label.lower() for one in raided if one.label in missed],
        [one for one in raided if one.label not in missed],
    )
    text = f"No settings were found at which {aim} for {listed(names)}. "
    text += "Defences must do that: balance advise ranks them."
    if not any(one.is_suffering for one in rest):
        return [Finding(text + " Today's settings suit the rest." * bool(rest))]
    return [Finding(f"{text} For the rest:"), *suggestion(rest, searches[1:])]
