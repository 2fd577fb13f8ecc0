"""The rows of the enemy's tables: monsters with their abilities, ranks and lairs."""

from typing import TYPE_CHECKING, Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, create_model, model_validator

from balance.games.kingdom.rules.clock import DURATION, PERIOD, SECOND
from balance.games.kingdom.rules.limits import LONGEST_LIST, MAX_PHASES
from balance.games.kingdom.scenario.tables import Id, Ids, Row, as_words
from balance.scenario.parameters import Group, chosen, documented
from balance.scenario.validation import Conflict

Land = Literal["grassland", "forest", "desert", "mountain", "swamp"]
Faction = Literal["slime", "goblin", "undead", "dragon", "beast", "bandit", "desert", "legion"]
Target = Literal["town", "trade_route", "construction", "castle"]
Preference = Literal["heroes", "ranged", "buildings"]
LANDS: tuple[str, ...] = get_args(Land)

AMOUNT = (0, 1_000_000)
HEALTH = (1, 1_000_000_000)
REACH = (0, 100)
COUNT = (0, 1000)
FACTOR = (0, 100)
SHARE = (0, 1)
PARTY = (1, 200)


class Slow(Group):
    duration: float = documented(3, "How long a landed hit slows its target.", "s", DURATION)


class Venom(Group):
    rate: float = documented(3, "Poison from a landed hit. It does not stack.", "HP/s", AMOUNT)
    duration: float = documented(5, "How long the poison lasts.", "s", DURATION)


class Drain(Group):
    amount: float = documented(4, "The most that one bite restores.", "HP", AMOUNT)
    budget: float = documented(60, "The most that bites restore in a life.", "HP", AMOUNT)


class Ward(Group):
    amount: float = documented(40, "The shield that it raises over monsters near it.", "HP", AMOUNT)
    duration: float = documented(8, "How long the shield lasts.", "s", DURATION)
    every: float = documented(24, "Time between shields.", "s", PERIOD)
    uses: int = documented(6, "The number of times that the monster can raise shields.", "", COUNT)
    targets: int = documented(4, "The most monsters that one use shields, including the user.", "", COUNT)
    radius: float = documented(2, "Reach of the shield.", "tiles", REACH)


class Heal(Group):
    amount: float = documented(18, "The hit points restored to each wounded ally.", "HP", AMOUNT)
    every: float = documented(20, "Time between healings.", "s", PERIOD)
    uses: int = documented(6, "The number of times that the monster can heal.", "", COUNT)
    targets: int = documented(4, "Allies healed at once.", "", COUNT)
    radius: float = documented(4, "Reach of the healing.", "tiles", REACH)


class LastStand(Group):
    amount: float = documented(80, "The shield that it raises over itself, once.", "HP", AMOUNT)
    duration: float = documented(10, "How long the shield lasts.", "s", DURATION)
    below: float = documented(
        0.5, "The health at which the monster raises its last-stand shield.", "share", SHARE
    )


class Strike(Group):
    every: float = documented(18, "Time between marking one spot and the next.", "s", PERIOD)
    range: float = documented(3, "How far off it can mark a spot.", "tiles", REACH)
    delay: float = documented(3, "Warning before the strike lands.", "s", DURATION)
    radius: float = documented(2, "Radius of the marked area.", "tiles", REACH)
    damage: float = documented(0, "Damage to heroes in the area.", "HP", AMOUNT)
    poison: float = documented(0, "Poison for heroes in the area.", "HP/s", AMOUNT)
    hex: float = documented(0, "Extra damage that heroes in the area then take.", "share", FACTOR)
    duration: float = documented(0, "How long the poison or hex lasts.", "s", DURATION)


class Summon(Group):
    monsters: Ids = documented(("skeleton", "skeleton"), "The monsters that one summons brings.")
    every: float = documented(30, "The time between summons, while the monster sees a hero.", "s", PERIOD)
    uses: int = documented(2, "The number of times that the monster can summon.", "", COUNT)
    below: float = documented(1, "The monster summons only at or below this health.", "share", SHARE)
    world_limit: int = documented(32, "The most summoned monsters of one kind alive at once.", "", COUNT)


class Split(Group):
    into: Id = documented("slime", "The kind of monster that it splits into when killed.")
    count: int = documented(2, "The number of monsters that it splits into.", "", (0, 20))
    hp: float = documented(0.35, "A child's share of the parent's HP.", "share", (0.01, 10))
    strength: float = documented(0.5, "A child's share of the parent's ATK and DEF.", "share", (0, 10))
    world_limit: int = documented(64, "The most children of one kind alive at once.", "", COUNT)


class CastSkill(Group):
    template: Literal["attack", "heal"] = documented(
        ..., "Whether the skill attacks heroes or heals monsters."
    )
    every: float = documented(..., "The skill's cooldown.", "s", (1 / SECOND, PERIOD[1]))
    power: float = documented(..., "Damage to each hero, or healing for each monster.", "HP", AMOUNT)
    radius: float = documented(0, "The radius of the skill's area.", "tiles", REACH)
    delay: float = documented(0, "Warning on the ground before an attack lands.", "s", DURATION)
    range: float | None = documented(None, "How near a hero must be; none for in sight.", "tiles", REACH)
    centre: Literal["target", "caster"] = chosen(
        "target", "Where an attack's area lies. The manual does not say."
    )
    pierces: bool = chosen(False, "Whether an attack ignores DEF. The manual does not say.")


class Phase(Group):
    below: float = documented(..., "The boss's health at or below which the phase begins.", "share", SHARE)
    skills: Ids = documented((), "The skills that the boss casts in this phase.")


class Casts(Group):
    skills: Ids = documented((), "The rows of `skills` that it casts, until a phase begins.")
    phases: Annotated[tuple[Phase, ...], Field(max_length=MAX_PHASES)] = documented(
        (), "A boss's later phases."
    )

    @property
    def all_skills(self) -> list[str]:
        return list(dict.fromkeys([*self.skills, *(name for phase in self.phases for name in phase.skills)]))

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        shares = [phase.below for phase in self.phases]
        if shares != sorted(set(shares), reverse=True):
            raise Conflict("each phase must begin at less health than the one before.")
        if len(self.all_skills) > LONGEST_LIST:
            raise Conflict(f"it casts {len(self.all_skills)} skills; the limit is {LONGEST_LIST}.")
        return self


class _Fighter(Row):
    hp: float = documented(..., "Hit points.", "HP", HEALTH)
    atk: float = documented(..., "Attack.", "", AMOUNT)


class _Multipliers(Group):
    hp: float = documented(..., "Multiplies hit points.", "×", (0.01, 100))
    atk: float = documented(..., "Multiplies attack.", "×", FACTOR)


if not TYPE_CHECKING:  # the game calls a stat `def`, which no class body can declare
    _DEFENCE = {"def": (float, documented(..., "Defence, taken off each hit.", "", AMOUNT))}
    _Fighter = create_model("Fighter", __base__=_Fighter, **_DEFENCE)
    _DEFENCE = {"def": (float, documented(..., "Multiplies defence.", "×", FACTOR))}
    _Multipliers = create_model("Multipliers", __base__=_Multipliers, **_DEFENCE)


class Monster(_Fighter):
    speed: float = documented(
        ..., "The game's speed stat, which sets how many turns a step takes.", "", (0.01, 100)
    )
    xp: float = documented(..., "Experience for the kill.", "XP", AMOUNT)
    gold: float = documented(..., "Gold for the kill.", "gold", AMOUNT)
    range: float = documented(..., "Reach of its attack.", "tiles", (1, 100))
    sight: float = documented(..., "How far it sees.", "tiles", (1, 100))
    terrain: Land | None = documented(None, "Where it appears in the wild.")
    danger: int | None = documented(None, "The manual's rating, which no rule uses.", "", (0, 10))
    name_ru: str = documented("", "Its name in the Russian manual.")
    building_damage: float = documented(1, "Multiplies its hits on buildings.", "×", FACTOR)
    prefers: Preference = documented("heroes", "What the monster attacks first.")
    slow: Slow | None = None
    venom: Venom | None = None
    drain: Drain | None = None
    ward: Ward | None = None
    heal: Heal | None = None
    last_stand: LastStand | None = None
    strike: Strike | None = None
    summon: Summon | None = None
    last_summon: Summon | None = None
    split: Split | None = None
    casts: Casts | None = None

    @property
    def turns_per_step(self) -> float:
        """The game's own formula: whole turns for the speed, hastened by three tenths."""
        return max(1.0, max(1, int(3 / self.speed)) / 1.3)


class Rank(_Multipliers):
    xp: float = documented(..., "Multiplies experience.", "×", FACTOR)
    gold: float = documented(..., "Multiplies gold.", "×", FACTOR)
    sight_bonus: float = documented(..., "Added to sight.", "tiles", REACH)
    min_guild: int = documented(..., "The guild size from which monsters can have this rank.", "", COUNT)
    chance: float = documented(..., "The chance that a new monster has this rank.", "share", SHARE)


class Lair(Row):
    faction: Faction | None = documented(None, "The faction that it belongs to.")
    size: float = documented(..., "Its width.", "tiles", (1, 50))
    hp: float = documented(..., "Hit points of its walls.", "HP", HEALTH)
    limit: Literal["one_per_map", "event_only"] | None = documented(
        None, "A restriction on placing the lair: one on a map, or only through an event."
    )
    first_raid_s: int | None = documented(None, "When it first raids; none for never.", "s", PERIOD)
    raid_every_s: int | None = documented(None, "Time between its raids.", "s", (10, PERIOD[1]))
    first_size: int | None = documented(None, "Raiders in its first raid.", "", PARTY)
    max_size: int | None = documented(None, "The size at which its raids stop growing.", "", PARTY)
    target: Target | None = documented(None, "What its raids march on.")
    troops: Ids = documented(..., "The monsters that live in it.")
    garrison: Ids = documented((), "Its guards, if not its troops.")
    raid_cycle: Ids = documented((), "The fixed order of its raiders, if it has one.")
    terrain: Annotated[tuple[Land, ...], Field(max_length=len(LANDS)), BeforeValidator(as_words)] = (
        documented((), "Where it is placed, if the map allows.")
    )
    name_ru: str = documented("", "Its name in the Russian manual.")

    @model_validator(mode="after")
    def _can_raid(self) -> Self:
        if not self.troops:
            raise Conflict("troops is empty: a lair needs at least one kind of monster.")
        timetable = ("raid_every_s", "first_size", "max_size", "target")
        missing = [name for name in timetable if getattr(self, name) is None]
        if self.first_raid_s is not None and missing:
            raise Conflict(f"a lair that raids also needs {', '.join(missing)}.")
        if self.first_size and self.max_size and self.first_size > self.max_size:
            raise Conflict(f"first_size = {self.first_size} is above max_size = {self.max_size}.")
        return self
