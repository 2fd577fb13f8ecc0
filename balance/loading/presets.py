"""The scenarios that ship inside the package."""

from pathlib import Path

from balance.registry import NAMES, game_named


def presets(games: tuple[str, ...] = NAMES) -> dict[str, Path]:
    found = {}
    for game in games:
        folder = game_named(game).presets
        found[game] = folder / "default.toml"
        found |= {
            f"{game}/{path.stem}": path for path in sorted(folder.glob("*.toml")) if path.stem != "default"
        }
    return found


def find_preset(name: str) -> tuple[str, Path] | None:
    """The game and file of a preset, if `name` is one."""
    name = name.strip().lower()
    game = name.partition("/")[0]
    path = presets((game,)).get(name) if game in NAMES else None
    return (game, path) if path else None


def describe_preset(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
