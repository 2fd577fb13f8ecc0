"""The scenarios that ship with a game."""

from pathlib import Path

from balance.game import Game
from balance.game.registry import game_named, is_game, source_of


def presets_of(game: Game) -> dict[str, Path | None]:
    """List a game's presets by name. Its main one has no file if it is just the defaults."""
    files = {path.stem: path for path in sorted(Path(game.presets).glob("*.toml"))} if game.presets else {}
    main = files.pop("default", None)
    return {source_of(game): main} | {
        f"{source_of(game)}/{stem.lower()}": path for stem, path in files.items()
    }


def find_preset(name: str) -> tuple[Game, Path | None] | None:
    """Find the game and file of a preset, if `name` is one."""
    name = name.strip().lower()
    if not is_game(game_name := name.partition("/")[0]):
        return None
    game = game_named(game_name)
    presets = presets_of(game)
    return (game, presets[name]) if name in presets else None


def describe_preset(game: Game, path: Path | None) -> str:
    """Take the comment on a preset's first line."""
    first = path.read_text(encoding="utf-8").partition("\n")[0] if path else ""
    return first.lstrip("# ") if first.startswith("#") else game.title
