"""The view of a study of each case of a save: the cases' own answers, one after another."""

from dataclasses import replace

from balance.document.blocks import Finding, Section
from balance.document.page import Page
from balance.studies.cases import ByCase
from balance.views.common import capital, small

_LEADING = 2


def cases_page(study: ByCase) -> Page:
    pages: dict[str, Page] = {capital(study._labels[case]): one.page() for case, one in study.items()}
    label, first = next(iter(pages.items()))
    answers = [f"In {small(label)}, {small(page.answer[0])}" for label, page in pages.items()]
    noun = label.split()[0].lower() if label[-1:].isdigit() and " " in label else "case"
    is_shared = len({page.title for page in pages.values()}) == 1
    where = " Each has a full report in its own folder." * bool(study.folder)
    return replace(
        first,
        title=f"{first.title if is_shared else study.name}, {noun} by {noun}",
        subtitle=f"{len(pages):,} from {study.name}.{where}",
        answer=answers[:_LEADING],
        picture=first.picture and replace(first.picture, caption=f"{label}: {small(first.picture.caption)}"),
        brief=list(map(Finding, answers[_LEADING:])),
        sections=lambda: [
            Section(page.title if label.lower() in page.title.lower() else f"{label}: {page.title}", blocks)
            for label, page in pages.items()
            for blocks in [[Finding(" ".join(page.answer)), *page.brief]]
        ],
        rules=list(dict.fromkeys(text for page in pages.values() for text in page.rules)),
        notes=[*study.notes, *(note for page in pages.values() for note in page.notes)],
    )
