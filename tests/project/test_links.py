"""Every link between the pages leads to a file, and to a heading if it names one."""

import re

import pytest
from checkout import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), flags=re.M)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_the_architecture_page_names_what_exists():
    page = (ROOT / "docs/architecture.md").read_text()
    references = re.findall(r"`([\w./]+/[\w.]+\.(?:py|glsl))(?::(\w+))?`", page)
    assert len(references) > 50
    for file, name in references:
        paths = [ROOT / top / file for top in ("addon", "shaders", ".")]
        text = next((path.read_text() for path in paths if path.exists()), None)
        assert text is not None, file
        assert not name or re.search(rf"(?m)(def |class |^){name}\b", text), (file, name)
