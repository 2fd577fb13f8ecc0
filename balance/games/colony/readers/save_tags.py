"""The tags of a world save that matter to raids. A colony's name is not one: it often holds its owner's."""

from typing import Any, TypeVar

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from balance.core.errors import InputError
from balance.games.colony.readers.death_causes import Cause, classify
from balance.games.colony.readers.nbt import NbtReader
from balance.games.colony.rules.world import DIFFICULTIES

MOD = "minecolonies:"
COLONY_LISTS = ("minecolonies:colonymanager", "minecolonies")
"""Where a live file keeps its colonies, under `data`: up to Minecraft 1.20.1, and from 1.21."""

KILLED = "mob_killed;entity.minecolonies."
"""The start of the id under which a guard hut counts its kills of one of the mod's mobs."""

_DIMENSIONS = {
    "minecraft:overworld": "overworld",
    "minecraft:the_nether": "Nether",
    "minecraft:the_end": "End",
}


def _at(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class _Tags(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Skill(_Tags):
    skill: int
    level: int


class Item(_Tags):
    id: str = Field("", validation_alias=AliasChoices(AliasPath("stack", "id"), "id"))
    count: int = Field(1, validation_alias=AliasChoices(AliasPath("stack", "count"), "Count"))
    slot: int | None = Field(None, validation_alias=AliasChoices("slot", "Slot"))
    # Other mods put what they like in an item's tags, so these are taken as they come.
    listed: Any = _at("tag", "Enchantments", default=None)
    levels: Any = _at("stack", "components", "minecraft:enchantments", "levels", default=None)

    @property
    def name(self) -> str:
        return self.id.partition(":")[2]

    def level_of(self, enchantment: str) -> int:
        """Give the level of one of Minecraft's own enchantments."""
        wanted = f"minecraft:{enchantment}"
        listed = (
            [one for one in self.listed if isinstance(one, dict)] if isinstance(self.listed, list) else []
        )
        found = [one.get("lvl") for one in listed if one.get("id") == wanted]
        found += [self.levels.get(wanted)] if isinstance(self.levels, dict) else []
        return max((min(255, level) for level in found if isinstance(level, int) and level > 0), default=0)


class Citizen(_Tags):
    id: int = 0
    child: bool = False
    job: str = _at("job", "type", default="")
    skills: list[Skill] = _at("newSkills", "levelMap", default=[])
    worn: list[Item] | None = _at("armorinventory", default=None)
    carried: list[Item] | None = _at("inventory", default=None)
    held: int = _at("HeldItemSlot", default=-1)


class Module(_Tags):
    residents: list[int] = _at("residents", default=[])
    hiring: int = _at("buildingHiringMode", default=0)


class Hut(Module):
    """Before December 2023 a hut had no `building_modules`: it held its residents, and the modules below, itself."""

    type: str
    level: int
    modules: dict[str, Module] = _at("building_modules", default={})
    living: Module = Module()
    knights: Module = _at(f"{MOD}knight", default=Module())
    rangers: Module = _at(f"{MOD}ranger", default=Module())
    druids: Module = _at(f"{MOD}druid", default=Module())

    @property
    def parts(self) -> list[Module]:
        return [*self.modules.values(), self, self.living, self.knights, self.rangers, self.druids]

    @property
    def kind(self) -> str:
        return self.type.removeprefix(MOD)

    @property
    def occupants(self) -> set[int]:
        return {citizen for module in self.parts for citizen in module.residents}


class Research(_Tags):
    id: str = _at("Data", "id")
    state: int = _at("Data", "state")


class Setting(_Tags):
    key: str = ""
    value: Any = _at("value", "Data", "value", default=None)


class Landing(_Tags):
    kind: str = _at("raidtype", default="")


class Raid(_Tags):
    tick: int = _at("raidTime")
    horde: int = _at("raiderAmount")
    modifier: float = _at("difficulty", default=0.0)
    losses: int = _at("lostCitizens", default=0)
    landings: list[Landing] | None = _at("spawnInfo", default=None)


class _RecordTags(_Tags):
    """The tags that are read from backups too."""


class DayCount(_RecordTags):
    day: int = _at("time")
    quantity: int


class Statistic(_RecordTags):
    id: str
    days: list[DayCount] = _at("stat", default=[])


class HutRecords(_RecordTags):
    stats: list[Statistic] = _at("building_modules", "stats_module", "stat_manager", default=[])


class RaidTime(_RecordTags):
    tick: int = _at("raidTime")


class LoggedDeath(_RecordTags):
    """An entry of the event log. Its sentence and its victim's name are reduced to a cause and a hash."""

    day: int | None = None
    cause: Cause
    identity: int

    @model_validator(mode="before")
    @classmethod
    def _without_names(cls, tags: Any) -> Any:
        sentence, victim = str(tags.get("deathCause", "")), str(tags.get("citizenName", ""))
        identity = hash((sentence, victim, str(tags.get("eventPos"))))
        return {"day": tags.get("day"), "cause": classify(sentence, victim), "identity": identity}


class Records(_RecordTags):
    """What one copy of a colony holds of its deaths and kills."""

    id: int
    dimension: str = "minecraft:overworld"
    center: Any = None
    day: int | None = _at("colonyday", default=None)
    history: list[RaidTime] | None = _at("raidhistory", default=None)
    stats: list[Statistic] = _at("stat_manager", default=[])
    deaths: list[LoggedDeath] = _at("event_desc_manager", "event_descs_list", default=[])
    huts: list[HutRecords] = _at("buildingManager", "buildings", default=[])

    def is_copy_of(self, other: "Records") -> bool:
        """An abandoned colony's id is used again, so the centre must match too."""
        return (self.id, self.dimension, self.center) == (other.id, other.dimension, other.center)


class SavedColony(_Tags):
    id: int
    dimension: str = "minecraft:overworld"
    day: int | None = _at("colonyday", default=None)
    step: int | None = _at("difficulty", default=None)
    nights_since_raid: int = _at("nightsRaid", default=0)
    delay: int | None = None
    last_losses: int | None = _at("lostCitizens", default=None)  # in builds that keep no history
    raidable: bool = True
    citizens: list[Citizen] = _at("citizenManager", "citizens")
    huts: list[Hut] = _at("buildingManager", "buildings")
    research: list[Research] = _at("research", "researchTree", default=[])
    settings: list[Setting] = _at("townhall_settings", "settingslist", default=[])
    history: list[Raid] | None = _at("raidhistory", default=None)
    records: Records | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_records(cls, tags: Any) -> Any:
        return tags | {"records": tags} if isinstance(tags, dict) else tags

    @field_validator("records", mode="wrap")
    @classmethod
    def _unless_damaged(cls, tags: Any, validate: Any) -> Any:
        """A colony can still be simulated if its record of deaths is in an unknown form."""
        try:
            return validate(tags)
        except ValidationError:
            return None

    @property
    def place(self) -> str:
        """Other dimensions go unnamed, as some mods name them after players."""
        return _DIMENSIONS.get(self.dimension, "modded dimension")


class Mod(_Tags):
    name: str = _at("ModId", default="")
    version: str = _at("ModVersion", default="")


class Level(_Tags):
    difficulty: int | None = Field(None, validation_alias=AliasPath("Data", "Difficulty"), ge=0, le=3)
    version: str = _at("Data", "Version", "Name", default="")
    mob_spawning: bool = _at("Data", "GameRules", "doMobSpawning", default=True)
    daylight_cycle: bool = _at("Data", "GameRules", "doDaylightCycle", default=True)
    difficulty_word: str = _at("Data", "difficulty_settings", "difficulty", default="")  # from Minecraft 26
    time: int | None = _at("Data", "Time", default=None)
    enabled_packs: list[str] = _at("Data", "DataPacks", "Enabled", default=[])
    disabled_packs: list[str] = _at("Data", "DataPacks", "Disabled", default=[])
    mods: list[Mod] = _at("fml", "LoadingModList", default=[])

    @property
    def mod_version(self) -> str:
        return next((mod.version for mod in self.mods if mod.name == "minecolonies"), "")

    @property
    def difficulty_name(self) -> str | None:
        if self.difficulty is not None:
            return DIFFICULTIES[self.difficulty]
        return self.difficulty_word if self.difficulty_word in DIFFICULTIES else None


def _is_death(event: Any) -> bool:
    return isinstance(event, dict) and event.get("name") == "citizen_died"


def _is_needed(statistic: Any) -> bool:
    name = str(statistic.get("id")) if isinstance(statistic, dict) else ""
    return name in ("death", "birth", "mobs_killed") or name.startswith(KILLED)


def new_reader(records_only: bool = False) -> NbtReader:
    """Make a reader that keeps the tags declared above, or just those of `Records`."""
    names = {
        "data",
        "colonies",
        "lvl",
        *COLONY_LISTS,
        "name",
        "citizenName",
        "deathCause",
        "eventPos",
        *"xyz",
    }
    others = [] if records_only else [*_Tags.__subclasses__(), *Module.__subclasses__()]
    for tags in [*_RecordTags.__subclasses__(), *others]:
        for name, field in tags.model_fields.items():
            alias = field.validation_alias or name
            for choice in alias.choices if isinstance(alias, AliasChoices) else [alias]:
                names.update(map(str, choice.path) if isinstance(choice, AliasPath) else [choice])
    return NbtReader(
        names,
        set() if records_only else {"building_modules", "levels"},
        {"event_descs_list": _is_death, "stat_manager": _is_needed},
    )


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
            f"{label} is damaged, or not from Minecraft 1.16.5 or later: the tag {tag} {fault}."
        ) from None
