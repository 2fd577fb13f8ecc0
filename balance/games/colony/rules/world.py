"""World difficulties and biomes, and the integer codes that compiled rules use for them."""

from typing import Literal, get_args

Difficulty = Literal["peaceful", "easy", "normal", "hard"]
Biome = Literal["other", "desert", "jungle", "taiga", "ocean"]

DIFFICULTIES: tuple[str, ...] = get_args(Difficulty)
"""In the order of Minecraft's own numbers, which the modifier multiplies by."""
EASY = DIFFICULTIES.index("easy")
DESERT, JUNGLE, TAIGA, OCEAN = map(get_args(Biome).index, ("desert", "jungle", "taiga", "ocean"))
