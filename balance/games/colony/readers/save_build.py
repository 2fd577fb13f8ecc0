"""Telling a save's build of the mod: from `level.dat`, else the jar, else the colony's tags."""

from balance.games.colony.readers.save_tags import MOD, SavedColony
from balance.games.colony.readers.world import Save
from balance.games.colony.scenario.builds import build_named, is_build
from balance.scenario.layers import Layer
from balance.scenario.origins import Note, Origin

KEY = "rules.mod_version"


def build_layer(save: Save, colony: SavedColony) -> Layer:
    """Name the build, with an origin that says how it is known. The layer is empty if it is not."""
    eras = _eras_by_tags(colony)
    listed = save.level.mod_version if save.level and is_build(save.level.mod_version) else ""
    if listed and save.level_is_foreign and (save.jar or build_named(listed).era not in (eras or "ABCDEF")):
        listed = ""
    if listed:
        origin, notes = Origin(f"saved level.dat of {save.name}", "saved"), []
        if save.jar and build_named(save.jar).name != build_named(listed).name:
            text = f"the world was last played on {listed}, but mods/ now has {save.jar}. Set {KEY} to simulate that."
            notes.append(Note(text, (KEY,)).about(origin))
        return Layer(origin, {KEY: listed}, tuple(notes))
    if save.jar:
        return Layer(Origin(f"saved jar mods/{save.jar}", "saved"), {KEY: save.jar})

    origin = Origin(f"saved tags of colony {colony.id}", "saved")
    minecraft = save.level.version if save.level else ""
    if minecraft.startswith(("1.16", "1.17", "1.18", "1.19")) and is_build(minecraft):
        return Layer(Origin(f"saved Minecraft version of {save.name}", "saved"), {KEY: minecraft})
    found = (
        f"its tags fit era {' or '.join(eras)}, and {eras[0]} is simulated"
        if eras
        else "the default is simulated"
    )
    note = Note(f"no level.dat or jar names the mod's build: {found}. Set {KEY} to name it.", (KEY,))
    return Layer(origin, {KEY: eras[0]} if eras else {}, (note.about(origin),))


def _eras_by_tags(colony: SavedColony) -> str:
    """List the eras whose builds can have written this colony's tags, starting with the one to simulate."""
    if any(citizen.job in (f"{MOD}huscarl", f"{MOD}marksman") for citizen in colony.citizens):
        return "F"
    if colony.delay is not None:
        return "EDF"
    if colony.history is None:
        return "" if colony.last_losses is None else "AB"
    if colony.history:
        return "C" if any("modifier" in raid.model_fields_set for raid in colony.history) else "B"
    return {5: "B", 7: "C"}.get(colony.step or 0, "CB")
