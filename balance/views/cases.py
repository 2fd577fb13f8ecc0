"""The view of a study of each case of a save: the cases' own sections, one case after another."""

from dataclasses import replace

from balance.document.blocks import Section, noted
from balance.document.page import Page
from balance.studies.cases import ByCase


def cases_text(study: ByCase) -> str:
    return "\n".join(f"{study._labels[case]}: {one!r}" for case, one in study.items())


def cases_sections(study: ByCase) -> list[Section]:
    sections = [Section("Left out", noted(study.notes))] if study.notes else []
    for case, one in study.items():
        label = study._labels[case]
        for section in one.sections():
            if section.title != "Written":
                sections.append(
                    section
                    if label in section.title
                    else replace(section, title=f"{label[:1].upper()}{label[1:]}: {section.title}")
                )
    return sections


def cases_page(study: ByCase) -> Page:
    subtitle = "Each case's own folder has its full report" if study.folder else ""
    return Page("Case by case", study.name, subtitle, cases_sections(study))
