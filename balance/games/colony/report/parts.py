"""The colony's parts of a report."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from balance.core.formatting import counted, listed, number
from balance.document.page import Page
from balance.game import Report
from balance.games.colony.report import outlook_text, plots, sections, server
from balance.games.colony.studies.outlook import Outlook, outlooks_of
from balance.run.contents import metric_in
from balance.run.estimates import estimate_of
from balance.views.figures import survival

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ColonyReport(Report):
    featured = ("survival", "no_heavy_loss", "raids", "mean_horde", "mean_loss_share")
    ranking: ClassVar[Mapping[str, bool]] = {"survived": True, "lasted": True, "mean_loss_share": False}
    headings: ClassVar[Mapping[str, str]] = {
        "lasted": "Lasted",
        "raids": "Raids",
        "mean_loss_share": "Losses per raid",
        "guards_lost": "Guards killed",
        "civilians_lost": "Civilians killed",
        "final_step": "Final step",
    }

    def page(self) -> Page:
        cases = {name: one.scenario for name, one in self.stored.items()}
        outlooks = outlooks_of(cases, list(self.stored.values()))
        if len(outlooks) > 1:
            return server.server_page(outlooks, self.folder)
        return sections.colony_page(outlooks[0], self.result, self.uneventful())

    def uneventful(self) -> str:
        if estimate_of(self.result, metric_in(self.result, "raids")).estimate != 0:
            return ""
        outlook = Outlook("", self.result.scenario)
        cause = listed(outlook_text.blocks(outlook)) or (
            "the colony is too small to be raided"
            if outlook.too_small
            else f"the first cannot come before night {number(outlook.wait.shortest)}"
            if outlook.wait.shortest > outlook.scenario.nights
            else "none fell due so soon"
        )
        return f"No raid came in {counted(outlook.scenario.nights, 'night')}, because {cause}."

    def causes(self) -> dict[str, str]:
        return {
            "exposure_rank": "the colony's exposure by terrain and layout, as a rank from 0 to 1,",
            "effort": "the players' effort",
        }

    def key_figures(self) -> dict[str, Any]:
        return {
            "Survival": survival,
            "Hordes against the cap": plots.horde_over_time,
            "When the next raid comes": plots.quiet_nights,
        }

    def by_risk(self) -> dict[str, str]:
        outlooks = outlooks_of(
            {name: one.scenario for name, one in self.stored.items()}, [*self.stored.values()]
        )
        return {one.case: outlook_text.risk_line(one) for one in server.by_urgency(outlooks)}

    def mark_survival(self, ax: "Axes") -> None:
        plots.mark_survival(self.result, ax)
