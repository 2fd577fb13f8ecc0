import re
import tomllib
from pathlib import Path

import pytest

from docs.generate import DOCS, PAGES

ROOT = DOCS.parent
MARKDOWN = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))]


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert PAGES[name]() == (DOCS / name).read_text(encoding="utf-8"), "run: make docs"


@pytest.mark.parametrize("page", MARKDOWN, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere_and_toml_examples_parse(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        path = Path(page.parent, target) if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), anchor
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        assert tomllib.loads(example)
