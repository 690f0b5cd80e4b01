"""The docs' links, and the code's mentions of the docs, lead somewhere."""
import re

from harness import SOURCE_DIR

PAGES = [SOURCE_DIR / "README.md", *sorted((SOURCE_DIR / "docs").glob("*.md"))]


def anchors(page):
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)]


def test_links_reach_their_files_and_headings():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, file, anchor)


def test_code_names_pages_that_exist():
    mentions = [(path, page) for part in ("app", "compiler", "viewer", "tests")
                for path in (SOURCE_DIR / part).rglob("*") if path.suffix in (".cpp", ".h", ".td", ".py")
                for page in re.findall(r"docs/[\w-]+\.md", path.read_text())]
    assert mentions
    assert [(path, page) for path, page in mentions if not (SOURCE_DIR / page).exists()] == []
