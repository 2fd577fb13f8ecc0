"""The replay viewer: one offline page with an animated drawing beside the event log."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from balance.core.formatting import number, printable

Severity = Literal["none", "light", "heavy", "fatal"]
_COST_COLUMNS = ("cost", "losses", "damage")
_MAX_BARS = 200


class Moment(NamedTuple):
    """One line of the event log, at position `at` on the slider, about the units named in `who`.

    A `minor` line is shown only while the viewer follows one of those units.
    """

    at: float
    when: str
    text: str
    topic: str
    who: Sequence[str] = ()
    place: tuple[float, float] | None = None
    minor: bool = False


class Chapter(NamedTuple):
    """A part of a run that starts at position `at`. It is drawn as a bar whose height is its `cost`, from 0 to 1.

    `until` is where it ends, and is needed only if chapters can overlap.
    """

    at: float
    text: str
    cost: float
    severity: Severity
    until: float = 0


@dataclass(frozen=True)
class Viewer:
    """The content of a replay's page, which a game supplies.

    Attributes:
        length: Where the slider ends. It starts at 0, in any unit.
        moments: The event log, in order.
        speeds: The slider's units played in a second, by label. The middle one is used first.
        topics: The colour of each topic, in the order of their switches.
        worst: The position of the run's worst moment, at which the page opens. Without one it opens at the end.
        chapters: The parts to skip between, in order. `chapter_noun` is the word for one, and `chapter_title` says
            what their bars show.
        severities: What each colour of those bars means.
        cast: Those who can be followed: a label for each name.
        script: A JavaScript file that defines `scene(data, player)`, as `templates/player.js` describes.
        data: Whatever JSON that script needs.
        note: What the drawing does and does not show.
    """

    length: float
    moments: Sequence[Moment]
    speeds: Mapping[str, float]
    topics: Mapping[str, str] = field(default_factory=dict)
    worst: float | None = None
    chapters: Sequence[Chapter] = ()
    chapter_noun: str = "event"
    chapter_title: str = ""
    severities: Mapping[Severity, str] = field(default_factory=dict)
    cast: Mapping[str, str] = field(default_factory=dict)
    script: Path | None = None
    data: Any = None
    note: str = ""

    def html(self, kicker: str, title: str, subtitle: str = "", answer: str = "", method: str = "") -> str:
        """Write the page. `answer` says how the run ended, and `method` is folded away with the note."""
        from balance.document.page import render

        script = self.script.read_text(encoding="utf-8") if self.script else ""
        texts = {"kicker": kicker, "title": title, "subtitle": subtitle, "answer": answer, "method": method}
        return render("player.html", player=self, script=script, **texts)

    def packed(self) -> str:
        """Encode the recording as JSON, gzip and Base64, so that no user's text can be read as markup."""
        recording = {
            "length": self.length,
            "opening": self.length if self.worst is None else self.worst,
            "moments": [one._replace(text=printable(one.text)) for one in self.moments],
            "topics": list(self.topics.items()),
            "chapters": [one._asdict() for one in self.chapters],
            "data": self.data,
        }
        text = json.dumps(recording, separators=(",", ":"), allow_nan=False)
        return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def log_viewer(events: Any) -> Viewer:
    """Make a viewer with no drawing, which plays an event log in about a minute.

    If the log has a column of costs, its costliest events are the chapters, and the page opens at the first of them.
    """
    events = events.sort_values("time", kind="stable", ignore_index=True)
    start = min([0, *events["time"]])
    rows = zip(events["time"] - start, events["when"], events["text"], strict=True)
    moments = [Moment(float(at), str(when), str(text), "") for at, when, text in rows]
    length = max((one.at for one in moments), default=0) or 1
    speeds = {"Slow": length / 240, "Normal": length / 60, "Fast": length / 15}
    numbers = events.select_dtypes("number")
    column = next((name for name in _COST_COLUMNS if name in numbers and numbers[name].max() > 0), None)
    if column is None:
        return Viewer(length, moments, speeds)
    costs = numbers[column].dropna().clip(0).nlargest(_MAX_BARS)
    chapters = [
        Chapter(
            moments[row].at, f"{moments[row].when}: {column} {number(cost)}.", cost / costs.max(), "light"
        )
        for row, cost in costs.sort_index().items()
    ]
    worst, title = moments[costs.idxmax()].at, f"Events by {column}"
    return Viewer(length, moments, speeds, worst=worst, chapters=chapters, chapter_title=title)
