"""A Sphinx extension: a name in code font, such as `nbor_build`, links to its declaration."""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

NAMES_BY_DOMAIN = {"c": r"(nbor|NBOR)_\w+", "py": r"nbor\.[\w.]+"}


def link_names(app: Sphinx, tree: nodes.document) -> None:
    for code in list(tree.findall(nodes.literal)):
        name = code.astext().removesuffix("()")
        for domain, names in NAMES_BY_DOMAIN.items():
            # Links do not nest, and a title becomes one in the table of contents.
            if re.fullmatch(names, name) and isinstance(code.parent, nodes.paragraph):
                # A name that has no declaration, such as a CMake option, stays as it is.
                role = "obj" if domain == "py" else "identifier"
                link = addnodes.pending_xref(refdomain=domain, reftype=role, reftarget=name)
                code.replace_self(link)
                link += code


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", link_names)
