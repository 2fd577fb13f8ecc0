"""Reading a study's page without drawing it."""

import html
import re

from balance.document.html import to_html


def told(study):
    """Give all the words of a study's page, in order."""
    page = study.page()
    rest = html.unescape(re.sub(r"<[^>]*>", " ", to_html(page.sections())))
    return " ".join(" ".join([page.title, *page.answer, rest, *page.notes]).split())
