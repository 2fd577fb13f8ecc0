"""The view of a replay: a picture, and a page that plays the run."""

from pathlib import Path

from balance.core.writing import digest, write_output
from balance.document.drawing import picture
from balance.game import Replay
from balance.run.result import Result


def write_replay(result: Result, played: Replay, folder: Path) -> None:
    """Write a replay's picture and page, and record their paths in its `files`."""
    scenario, path = result.scenario, folder / f"replay-{played.run}.png"
    method = f"Simulated with seed {result.seed}. {scenario._rules_in_use()}"
    subtitle = ". ".join(filter(None, [played.setting(), "One run shows what can happen, not how often."]))
    page = played.viewer().html(
        f"{result.game.title} · replay", played.title, subtitle, played.ending(), method
    )
    work = digest(scenario.fingerprint(), result.seed, result.ruleset)
    if type(played).draw is not Replay.draw:
        played.files["picture"] = write_output(path, picture(played.draw, "png"), work)
    played.files["page"] = write_output(path.with_suffix(".html"), page, work)
