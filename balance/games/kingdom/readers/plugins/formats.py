"""The schemas of a plugin's JSON files, with the game's own keys."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from balance.core.errors import brief

_ART = frozenset({"assets", "layout", "effect_frames", "color"})
_WORDING = {
    "model_type": "should be an object",
    "dict_type": "should be an object",
    "list_type": "should be a list",
}


class Fault(Exception):
    """An error in a plugin's file or definition."""


class Shape(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, given: Any) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise Fault(first_problem(error)) from None

    def unread(self) -> Iterator[str]:
        """List the keys, at any depth, that are null or that we do not read. Keys for art are left out."""
        yield from (key for key in self.model_extra or () if key not in _ART)
        for name in type(self).model_fields:
            value = getattr(self, name)
            if value is None and name in self.model_fields_set:
                yield f"{name} = null"
            for inner in value if isinstance(value, list) else [value]:
                if isinstance(inner, Shape):
                    yield from (f"{name}.{key}" for key in inner.unread())


def first_problem(error: ValidationError, names: dict[str, str] | None = None) -> str:
    """Describe the first error of a validation. `names` maps each of our keys to the game's key."""
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    key = (names or {}).get(key, key)
    if problem["type"] == "missing":
        return f"{key} is missing"
    cause = _WORDING.get(problem["type"], problem["msg"].removeprefix("Value error, ").removeprefix("Input "))
    cause = cause[0].lower() + cause[1:].rstrip(".")
    if key:
        return f"{key} = {brief(problem['input'])}: {cause}"
    return f"it {cause}" if cause.startswith("should") else cause


def _ordered(pair: list[float]) -> list[float]:
    if len(pair) != 2 or pair[0] > pair[1]:
        raise ValueError("should be [least, most]")
    return pair


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_chain(skills: Any) -> Any:
    """Turn the older `{level: passive}` into a list."""
    if not isinstance(skills, dict):
        return skills
    if not all(level.isdecimal() and isinstance(one, dict) for level, one in skills.items()):
        raise ValueError("should be a list, or an object of passives by level")
    return [one | {"level": int(level)} for level, one in skills.items()]


Name = Annotated[str, Field(min_length=1, max_length=200)]
Names = Annotated[list[Name], BeforeValidator(_as_list)]
Pair = Annotated[list[float], AfterValidator(_ordered)]
Stat = Annotated[Literal["str", "agi", "int", "lck"], BeforeValidator(_lower)]


class Dependency(Shape):
    project_id: Name
    version: Name = "*"
    optional: bool = False


class Manifest(Shape):
    manifest_version: Literal[1] = 1
    format_version: Literal[1] = 1
    kind: Name = "Plugin"
    project_id: Name
    namespace: str = ""
    version: Name
    game_version: str = "*"
    entry_points: Names = Field(["plugin.json"], min_length=1, max_length=16)
    assets: list[str] = Field([], max_length=2048)
    preview: str | None = None
    capabilities: list[str] = []
    dependencies: list[Dependency] = Field([], max_length=2048)


class Entry(Shape):
    name: str = ""
    version: str | float = ""
    content: dict[str, Annotated[Names, Field(max_length=2048)]] | None = None


class Definition(Shape):
    id: Name
    name: str | None = None
    i18n_key: str | None = None
    description: Any = None


class Skill(Definition):
    base: Name | None = None
    template: (
        Annotated[Literal["attack", "heal", "shield", "status", "summon"], BeforeValidator(_lower)] | None
    ) = None
    cooldown: float | None = Field(None, gt=0)
    radius: float | None = None
    power: float | None = None
    telegraph: float = Field(0, ge=0)
    cast_range: float | None = Field(None, ge=1, le=32)


class BossStats(Shape):
    hp: float | None = None
    attack: float | None = None
    defense: float | None = None


class EnemyStats(BossStats):
    speed: float | None = None
    xp: float | None = None
    gold: float | None = None
    attack_range: float | None = None
    sight_range: float | None = None


class Enemy(Definition):
    base: Name | None = None
    stats: EnemyStats = EnemyStats.model_construct()
    spawn_tile: Name | None = None
    danger_level: int | None = None
    skills: list[Name] = Field([], max_length=4)


class Phase(Shape):
    hp: float = Field(gt=0, le=1)
    skills: list[Name] = []


class Boss(Definition):
    enemy: Name
    reward: float | None = None
    stats: BossStats = BossStats.model_construct()
    phases: list[Phase] = Field(min_length=1, max_length=8)


class ClassStats(Shape):
    hp: Pair | None = None
    agi: Pair | None = None
    lck: Pair | None = None
    str: Pair | None = None
    int: Pair | None = None


class Desires(Shape):
    gold: Pair | None = None
    safety: Pair | None = None
    glory: Pair | None = None
    curiosity: Pair | None = None


class LevelUp(Shape):
    primary: Stat | None = None
    primary_range: Pair | None = None
    secondary: Stat | None = None
    secondary_range: Pair | None = None


class Effect(Shape):
    atk_flat: float | None = None
    dodge: float | None = None


class Passive(Shape):
    id: Name
    level: int = Field(1, ge=1)
    effect: Effect = Effect.model_construct()
    requires: Names = []
    i18n: Any = None


class Profile(Shape):
    explore_range: float | None = Field(None, ge=10, le=400)
    retreat_hp: float | None = Field(None, ge=0.15, le=0.5)


class AdventurerClass(Definition):
    base: Name | None = None
    stats: ClassStats = ClassStats.model_construct()
    desires: Desires = Desires.model_construct()
    level_up: LevelUp = LevelUp.model_construct()
    attack_stat: Stat | None = None
    attack_range: float | None = None
    skills: Annotated[list[Passive], Field(max_length=100), BeforeValidator(_as_chain)] | None = None
    profile: Profile = Profile.model_construct()
