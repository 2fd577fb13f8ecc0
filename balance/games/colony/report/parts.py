"""The colony's parts of a report. Those with figures are imported on first use, as Matplotlib is slow to load."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from balance.document.blocks import Finding, Section
from balance.game import Overview, Report
from balance.games.colony.report.server import overview

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ColonyReport(Report):
    ranking: ClassVar[Mapping[str, bool]] = {"survived": True, "lasted": True, "mean_loss_share": False}
    headings: ClassVar[Mapping[str, str]] = {
        "lasted": "Lasted",
        "raids": "Raids",
        "mean_loss_share": "Losses per raid",
        "guards_lost": "Guards killed",
        "civilians_lost": "Civilians killed",
        "final_step": "Final step",
    }

    def overview(self) -> Overview:
        return overview({name: one.scenario for name, one in self.stored.items()}, list(self.stored.values()))

    def causes(self) -> dict[str, str]:
        return {
            "exposure_rank": "the colony's exposure, as a rank from 0 to 1,",
            "effort": "the players' effort",
        }

    def findings(self) -> list[Finding]:
        from balance.games.colony.report.sections import findings

        return findings(self.result)

    def sections(self) -> list[Section]:
        from balance.games.colony.report.sections import sections

        return sections(self.result)

    def mark_survival(self, ax: "Axes") -> None:
        from balance.games.colony.report.plots import mark_survival

        mark_survival(self.result, ax)
        ax.set_ylabel("Share of colonies")
