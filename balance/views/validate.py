"""The view of a validation. The game supplies its sections."""

from pathlib import Path

from balance.core.formatting import counted
from balance.document.csv_output import csv_file
from balance.document.page import Page
from balance.game import Validation
from balance.views.common import basis_labels


def validation_page(study: Validation) -> Page:
    subtitle = f"{counted(len(study.raids), 'record')}, simulated with seed {study.seed}"
    return Page(
        f"{study.game.title} validation",
        study.name,
        subtitle,
        study.report_sections(),
        basis_labels(study.game),
    )


def validation_files(study: Validation, _: Path) -> dict[str, str | bytes]:
    return {f"{name}.csv": b"".join(csv_file([table])) for name, table in study.tables().items()}
