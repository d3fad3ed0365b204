"""Sphinx's settings for the site. The root of the repository is the root of its sources."""

import re
import sys
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

SITE = Path(__file__).parent
ROOT = SITE.parent.parent
sys.path.insert(0, str(SITE))

from header_comments import SECTION, group_name  # noqa: E402

project = "nbor"
release = ".".join(
    re.findall(r"define NBOR_VERSION_\w+ (\d+)", (ROOT / "include/nbor.h").read_text())
)
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "tests/ptxsim/README.md"]
exclude_patterns = [".*", "build"]  # These are only slow to walk.
extensions = [
    "autoapi.extension",
    "breathe",
    "myst_parser",
    "name_links",
    "source_pages",
    "sphinx.ext.napoleon",
]

myst_heading_anchors = 6
highlight_language = "none"
suppress_warnings = ["misc.highlighting_failure"]  # A command may have a <placeholder>.
smartquotes_action = "D"  # Quotes stay straight, since they mark strings.

breathe_default_project = "nbor"
breathe_default_members = ("members", "undoc-members")
breathe_domain_by_extension = {"h": "c"}
breathe_show_define_initializer = True
breathe_show_enumvalue_initializer = True
breathe_show_include = False

# AutoAPI reads the source, and imports neither the extension module nor a framework.
autoapi_dirs = [str(ROOT / "python/nbor")]
autoapi_generate_api_docs = False
autodoc_member_order = "bysource"
napoleon_use_ivar = True
default_role = "literal"
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"nbor {release}"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_copy_source = False
html_show_copyright = False


def complete_page(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += "\n" + (SITE / "navigation.txt").read_text()
    elif page in ("docs/site/nbor", "docs/site/nbor_mpi"):
        header = ROOT / "include" / f"{Path(page).name}.h"
        for title, _ in SECTION.findall(header.read_text()):
            source[0] += f"\n{title}\n{'-' * len(title)}\n\n"
            source[0] += f".. doxygengroup:: {group_name(header, title)}\n"


def drop_group_titles(app: Sphinx, tree: nodes.document) -> None:
    """Breathe would call each paragraph of a header "Unnamed Group"."""
    for title in list(tree.findall(nodes.rubric)):
        if "breathe-sectiondef-title" in title["classes"]:
            title.parent.remove(title)


def shorten_types(app: Sphinx, tree: nodes.document) -> None:
    for reference in tree.findall(addnodes.pending_xref):
        prefix, _, name = reference["reftarget"].rpartition(".")
        if prefix in ("numpy.typing", "nbor._options"):
            reference[:] = [nodes.Text(name)]


def setup(app: Sphinx) -> None:
    app.connect("source-read", complete_page)
    app.connect("doctree-read", drop_group_titles)
    app.connect("doctree-read", shorten_types)
