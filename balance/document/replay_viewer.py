"""The replay viewer: one offline page with an animated drawing beside the event log."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from balance.core.formatting import printable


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


@dataclass(frozen=True)
class Viewer:
    """The content of a replay's page, which a game supplies.

    Attributes:
        length: Where the slider ends. It starts at 0, in any unit.
        moments: The event log, in order.
        speeds: The slider's units played in a second, by label. The middle one is used first.
        topics: The colour of each topic, in the order of their switches.
        chapters: Places to skip between, and the word for one of them in `chapter_noun`.
        cast: Those who can be followed: a label for each name.
        script: A JavaScript file that defines `scene(data, player)`, as `templates/player.js` describes.
        data: Whatever JSON that script needs.
        note: What the drawing does and does not show.
    """

    length: float
    moments: Sequence[Moment]
    speeds: Mapping[str, float]
    topics: Mapping[str, str] = field(default_factory=dict)
    chapters: Sequence[float] = ()
    chapter_noun: str = "chapter"
    cast: Mapping[str, str] = field(default_factory=dict)
    script: Path | None = None
    data: Any = None
    note: str = ""

    def html(self, kicker: str, title: str, subtitle: str) -> str:
        from balance.document.page import render

        script = self.script.read_text(encoding="utf-8") if self.script else ""
        return render(
            "player.html", player=self, kicker=kicker, title=title, subtitle=subtitle, script=script
        )

    def packed(self) -> str:
        """Encode the recording as JSON, gzip and Base64, so that no user's text can be read as markup."""
        recording = {
            "length": self.length,
            "moments": [one._replace(text=printable(one.text)) for one in self.moments],
            "topics": list(self.topics.items()),
            "chapters": list(self.chapters),
            "data": self.data,
        }
        text = json.dumps(recording, separators=(",", ":"), allow_nan=False)
        return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def log_viewer(events: Any) -> Viewer:
    """Make a viewer with no drawing, which plays an event log in about a minute."""
    moments = [Moment(float(one.time), str(one.when), str(one.text), "") for one in events.itertuples()]
    length = max((one.at for one in moments), default=0) or 1
    speeds = {"Slow": length / 240, "Normal": length / 60, "Fast": length / 15}
    return Viewer(length, sorted(moments, key=lambda one: one.at), speeds)
