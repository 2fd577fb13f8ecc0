"""A colony's guards: their gear, skills and research."""

from typing import Annotated, Literal

from balance.games.colony.scenario.world import SHARE
from balance.scenario.parameters import Group, Unset, chosen, documented

SKILL = (1, 99)
ENCHANTMENT = (0, 255)
EFFECT = (0, 10_000)

Job = Literal["knight", "ranger", "druid", "huscarl", "marksman", "cavalry"]
Sword = Literal["wood", "stone", "iron", "diamond", "netherite"]
Armour = Literal["bare", "leather", "gold", "chain", "iron", "plate", "diamond", "netherite"]
Researched = Annotated[int | None, Unset("by tier", "0")]


class Gear(Group):
    """The stats of a modded item, as its tooltip gives them."""

    item: str = chosen(..., "The item's id, such as silentgear:sword. A * stands for any text.")
    damage: float | None = chosen(None, "A weapon's attack damage.", "damage", (0, 10_000))
    armour: float | None = chosen(None, "A piece's armour.", "points", (0, 30))
    toughness: float | None = chosen(None, "A piece's toughness.", "points", (0, 20))


class Guard(Group):
    """One guard known by name, as in a save."""

    job: Job = chosen(..., "The guard's job.")
    hut_level: int = chosen(..., "The level of the guard's hut.", "", (0, 5))
    in_tower: bool = chosen(False, "Whether that hut is a guard tower.")
    adaptability: int = chosen(1, "Speeds attacks.", "", SKILL)
    stamina: int = chosen(1, "Adds to a knight's health.", "", SKILL)
    agility: int = chosen(1, "Adds to a ranger's damage.", "", SKILL)
    mana: int = chosen(1, "Adds to a druid's health.", "", SKILL)
    sword: Literal[Sword, "gold", "modded", "none"] = chosen(
        "stone", "A knight's sword or a huscarl's axe. With none, they and cavalry do not attack."
    )
    bow: bool = chosen(True, "Whether a ranger or marksman has a weapon.")
    arrows: bool = chosen(True, "Whether they carry arrows, which count once researched.")
    shield: bool = chosen(True, "Whether a knight or rider carries a shield.")
    sharpness: int = chosen(0, "The level of Sharpness on the weapon.", "", ENCHANTMENT)
    power: int = chosen(0, "The level of Power on the bow.", "", ENCHANTMENT)
    armour: float = chosen(0.0, "Worn armour.", "points", (0, 30))
    toughness: float = chosen(0.0, "The toughness of the worn armour.", "points", (0, 20))
    protection: int = chosen(0, "The armour's levels of Protection, added up.", "", ENCHANTMENT)
    arrow_protection: int = chosen(0, "The armour's levels of Projectile Protection.", "", ENCHANTMENT)
    stand_ins: tuple[Gear, ...] = chosen(
        (), "Modded items, with the stats that stand in for theirs until guards.gear gives them."
    )


class Refit(Group):
    armour: Annotated[Armour | None, Unset("as is", "bare")] = chosen(
        None, "Replaces every guard's armour, saved guards' too, and its enchantments."
    )
    sword: Annotated[Sword | None, Unset("as is")] = chosen(
        None, "Replaces every sword and axe, and its enchantments, and arms those who have none."
    )
    skill: Annotated[int | None, Unset("as is")] = chosen(
        None, "Replaces every guard's main skills.", "", SKILL
    )
    bows: bool = chosen(False, "Gives a bow to those who lack one.")


class Research(Group):
    """The finished researches of each line. One that is not given follows `research_tier`."""

    health: Researched = chosen(None, "Citizens' health, from First Aid on.", "researches", (0, 6))
    melee_damage: Researched = chosen(None, "Knights' damage, from Quick Draw on.", "researches", (0, 5))
    ranged_damage: Researched = chosen(None, "Rangers' damage, from Precise Shot on.", "researches", (0, 5))
    melee_armour: Researched = chosen(None, "Knights' armour, from Parry on.", "researches", (0, 5))
    ranged_armour: Researched = chosen(None, "Rangers' armour, from Dodge on.", "researches", (0, 5))
    blocking: Researched = chosen(None, "Knights ignore hits, from Squire Training on.", "researches", (0, 4))
    fleeing: Researched = chosen(None, "Less damage in retreat, from Feint on.", "researches", (0, 4))
    critical_hits: Researched = chosen(
        None, "Critical hits, from the Accuracy research.", "researches", (0, 1)
    )
    shields: Researched = chosen(None, "Shields, from the Avoidance research.", "researches", (0, 1))
    retreat: Researched = chosen(None, "Retreating, from the Regeneration research.", "researches", (0, 1))
    taunt: Researched = chosen(None, "Knights draw attacks, from the Taunt research.", "researches", (0, 1))
    arrows: Researched = chosen(None, "Consume Arrows, which no tier includes.", "researches", (0, 1))


class Effects(Group):
    """Each line's total effect after its first research, its second, and so on. A datapack can change these."""

    health: tuple[float, ...] = documented(
        (2.0, 4.0, 6.0, 8.0, 10.0, 20.0), "Added to citizens' health.", "", EFFECT
    )
    melee_damage: tuple[float, ...] = documented(
        (0.5, 1.0, 1.5, 2.0, 4.0), "Added to knights' damage.", "", EFFECT
    )
    ranged_damage: tuple[float, ...] = documented(
        (0.5, 1.0, 1.5, 2.0, 4.0), "Added to rangers' damage.", "", EFFECT
    )
    melee_armour: tuple[float, ...] = documented(
        (0.05, 0.1, 0.25, 0.5, 1.0), "The share added to knights' armour.", "", EFFECT
    )
    ranged_armour: tuple[float, ...] = documented(
        (0.05, 0.1, 0.25, 0.5, 1.0), "The share added to rangers' armour.", "", EFFECT
    )
    blocking: tuple[float, ...] = documented(
        (0.05, 0.1, 0.25, 0.5), "A knight's chance to ignore a hit.", "", SHARE
    )
    fleeing: tuple[float, ...] = documented(
        (0.2, 0.3, 0.4, 0.75), "The share of damage spared in retreat.", "", SHARE
    )


class Guards(Group):
    skill: int = chosen(35, "The level of guards' main skills.", "", SKILL)
    sword: Sword = chosen("diamond", "Knights' swords.")
    armour: Armour = chosen("iron", "Guards' armour.")
    tower_share: float = chosen(0.27, "The share who live in guard towers, and not in barracks.", "", SHARE)
    tower_level: int = chosen(3, "The level of the guard towers.", "", (1, 5))
    barracks_level: int = chosen(4, "The level of the barracks towers.", "", (1, 5))
    research_tier: int = chosen(
        3, "Combat research as one tier. Shields, retreat, taunts and critical hits come at 3.", "", (0, 5)
    )
    roster: tuple[Guard, ...] = chosen(
        (), "Individual guards. Each fills one post of its job; the other guards.* keys describe the rest."
    )
    gear: tuple[Gear, ...] = chosen(
        (), "The stats of modded items that saved guards carry. The first match counts."
    )
    refit: Refit = Refit()
    research: Research = Research()
    effects: Effects = Effects()
