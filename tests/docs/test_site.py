"""Builds the site from the real headers and docstrings, and from pages with planted links."""

import ast
import html
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BROKEN_LINKS = {
    "page": "[link](no-page.md)",
    "anchor": "[link](tree.md#no-anchor)",
    "own anchor": "[link](#no-own-anchor)",
    "picture": "![picture](pictures/no-picture.svg)",
    "file": "[link](../include/no-file.h)",
    "folder": "[link](../no-folder)",
    "page outside the site": "[link](../no-navigation.md)",
}
GOOD_LINKS = "[a](tree.md#title) [b](../include/nbor.h) [c](../include/nbor) `nbor_build`"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    tree = tmp_path_factory.mktemp("site")
    for folder in "include", "python/nbor", "docs/site", "scripts":
        shutil.copytree(ROOT / folder, tree / folder)
    (tree / ".venv").symlink_to(ROOT / ".venv")
    pages = re.findall(r"(?m)^\w\S*$", (ROOT / "docs/site/navigation.txt").read_text())
    for page in "README", "no-navigation", *pages:
        if not (tree / f"{page}.rst").exists():
            (tree / page).parent.mkdir(parents=True, exist_ok=True)
            (tree / f"{page}.md").write_text("# Title\n")
    (tree / "docs/tiles.md").write_text(
        "\n\n".join(["# Title", GOOD_LINKS, *BROKEN_LINKS.values()])
    )
    run = subprocess.run([tree / "scripts/docs.sh", tree / "build"], capture_output=True, text=True)
    return run, tree / "build/docs"


@pytest.fixture
def site(build):
    return build[1]


def words_of(text):
    return " ".join(re.findall(r"\w+|[^\w\s`]", text))


def shown(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def test_each_broken_link_and_nothing_else_fails_the_build(build):
    run, _ = build
    assert run.returncode != 0
    named = [re.findall(r"WARNING.*?(no-[a-z-]+)", line) for line in run.stderr.splitlines()]
    planted = [re.findall("no-[a-z-]+", link) for link in BROKEN_LINKS.values()]
    assert sorted(named) == sorted(planted), run.stderr


def test_links_lead_to_sources_and_declarations(site):
    page = (site / "docs/tiles.html").read_text()
    assert 'href="../source/include/nbor.h.html"' in page
    assert 'href="../source/include/nbor.html"' in page
    assert 'href="site/nbor.html#c.nbor_build"' in page
    assert 'href="nbor/pairs.hpp.html"' in (site / "source/include/nbor.html").read_text()
    source = shown((site / "source/include/nbor/pairs.hpp.html").read_text())
    assert (ROOT / "include/nbor/pairs.hpp").read_text() in source


@pytest.mark.parametrize("header", ["nbor", "nbor_mpi"])
def test_the_c_reference_has_all_of_the_header(site, header):
    source = (ROOT / f"include/{header}.h").read_text()
    page = (site / f"docs/site/{header}.html").read_text()
    text = words_of(shown(page))

    for comment in re.findall(r"(?s)/\* (?!----)(.*?)\*/", source):
        assert words_of(re.sub(r"\n *\*", " ", comment)) in text
    for comment in re.findall(r"(?s)/\* ---- [^.\n]*(?:\.|----)(.*?)\*/", source):
        assert words_of(re.sub(r"\n *\*|----", " ", comment)) in text
    for declaration, comment in re.findall(r"(?m)^ +(\w[^/\n]*)[;,] */\* (.*) \*/", source):
        assert f"{words_of(declaration)} ¶ {words_of(comment)}" in text
    for constant in re.findall(r"NBOR_\w+ = \d+", source):
        assert f"enumerator {constant} ¶" in text
    names = re.findall(r"(?m)^(?:NBOR_API.*?(?=\w+\()|typedef struct |#define )(\w+)[( ]", source)
    assert [name for name in names if f'id="c.{name}"' not in page] in ([], ["NBOR_API"])
    block = re.search(r"(?m)(^ \*     .*\n)+", source)[0]
    assert block.replace(" *     ", "").strip() in shown(page)


def test_a_cpp_comment_goes_with_its_own_declaration(site):
    text = words_of(shown((site / "docs/site/cpp.html").read_text()))
    for name, comment in [
        ("class GpuPairLoop : public nbor::TiledPairs", "Real is float"),
        ("bool update(nbor_system system)", "Returns whether"),
        ("double virial[6] = {}", "This sums"),
    ]:
        assert words_of(f"{name} ¶ {comment}") in text


@pytest.mark.parametrize("module", ["nbor", "nbor.ase", "nbor.torch", "nbor.jax"])
def test_the_python_reference_has_each_public_name(site, module):
    source = (ROOT / "python/nbor" / f"{module[5:] or '__init__'}.py").read_text()
    public = ast.literal_eval(re.search(r"(?s)__all__ = (\[.*?\])", source)[1])
    page = (site / "docs/site/python.html").read_text()
    assert set(re.findall(rf'<dt [^>]*id="{re.escape(module)}\.(\w+)"', page)) == set(public)


def test_pages_load_nothing_from_the_network(site):
    for page in site.rglob("*.html"):
        assert not re.search(r'<(script|link|img) [^>]*(src|href)="(https?:)?//', page.read_text())
