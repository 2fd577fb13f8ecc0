"""The tags of a world save that matter to raids. A colony's name is not one: it often holds its owner's."""

from typing import Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, ValidationError

from balance.core.errors import InputError
from balance.games.colony.readers.nbt import NbtReader

MOD = "minecolonies:"
COLONY_LISTS = ("minecolonies:colonymanager", "minecolonies")
"""Where a live file keeps its colonies, under `data`: up to Minecraft 1.20.1, and from 1.21."""

_DIMENSIONS = {
    "minecraft:overworld": "overworld",
    "minecraft:the_nether": "Nether",
    "minecraft:the_end": "End",
}


def _at(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class _Tags(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Skill(_Tags):
    skill: int
    level: int


class Piece(_Tags):
    item: str = Field("", validation_alias=AliasChoices(AliasPath("stack", "id"), "id"))
    slot: int | None = Field(None, validation_alias=AliasChoices("slot", "Slot"))


class Citizen(_Tags):
    id: int = 0
    child: bool = False
    job: str = _at("job", "type", default="")
    skills: list[Skill] = _at("newSkills", "levelMap", default=[])
    worn: list[Piece] | None = _at("armorinventory", default=None)


class Module(_Tags):
    residents: list[int] = _at("residents", default=[])
    hiring: int = _at("buildingHiringMode", default=0)


class Hut(_Tags):
    type: str
    level: int
    modules: dict[str, Module] = _at("building_modules", default={})

    @property
    def kind(self) -> str:
        return self.type.removeprefix(MOD)

    @property
    def residents(self) -> set[int]:
        return {citizen for module in self.modules.values() for citizen in module.residents}


class Research(_Tags):
    id: str = _at("Data", "id")
    state: int = _at("Data", "state")


class Setting(_Tags):
    key: str = ""
    value: Any = _at("value", "Data", "value", default=None)


class Raid(_Tags):
    tick: int = _at("raidTime")
    horde: int = _at("raiderAmount")
    modifier: float = _at("difficulty", default=0.0)
    losses: int = _at("lostCitizens", default=0)


class SavedColony(_Tags):
    id: int
    dimension: str = "minecraft:overworld"
    day: int | None = _at("colonyday", default=None)
    step: int | None = _at("difficulty", default=None)
    nights_since_raid: int = _at("nightsRaid", default=0)
    delay: int = 0
    raidable: bool = True
    citizens: list[Citizen] = _at("citizenManager", "citizens")
    huts: list[Hut] = _at("buildingManager", "buildings")
    research: list[Research] = _at("research", "researchTree", default=[])
    settings: list[Setting] = _at("townhall_settings", "settingslist", default=[])
    history: list[Raid] = _at("raidhistory", default=[])

    @property
    def place(self) -> str:
        """Other dimensions go unnamed, as some mods name them after players."""
        return _DIMENSIONS.get(self.dimension, "modded dimension")


class Level(_Tags):
    difficulty: int | None = Field(None, validation_alias=AliasPath("Data", "Difficulty"), ge=0, le=3)
    version: str = _at("Data", "Version", "Name", default="")
    mob_spawning: bool = _at("Data", "GameRules", "doMobSpawning", default=True)
    daylight_cycle: bool = _at("Data", "GameRules", "doDaylightCycle", default=True)


def new_reader() -> NbtReader:
    """A reader that keeps the tags declared above, and no others."""
    names = {"data", "colonies", *COLONY_LISTS}
    for tags in _Tags.__subclasses__():
        for name, field in tags.model_fields.items():
            alias = field.validation_alias or name
            for choice in alias.choices if isinstance(alias, AliasChoices) else [alias]:
                names.update(map(str, choice.path) if isinstance(choice, AliasPath) else [choice])
    return NbtReader(names, open_names={"building_modules"})


Tags = TypeVar("Tags", bound=_Tags)


def parsed(model: type[Tags], root: object, label: str) -> Tags:
    """The error names the tag at fault, but never a value from the save."""
    try:
        return model.model_validate(root)
    except ValidationError as error:
        problem = error.errors()[0]
        tag = "/".join(map(str, problem["loc"]))[:200] or "colonies"
        fault = "is missing" if problem["type"] == "missing" else "holds something unexpected"
        raise InputError(
            f"{label} is damaged, or not from Minecraft 1.18 to 1.21: the tag {tag} {fault}."
        ) from None
