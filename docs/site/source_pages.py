"""A Sphinx extension: a link to a file or folder of the repository leads to a page that shows it.

Left alone, Sphinx would offer the file as a download, and refuse the folder.
"""

import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename
from sphinx import addnodes
from sphinx.application import Sphinx

linked: set[Path] = set()


def page_of(app: Sphinx, path: Path) -> str:
    return f"source/{path.relative_to(app.srcdir)}"


def redirect_links(app: Sphinx, tree: nodes.document) -> None:
    here = app.env.docname
    for link in [*tree.findall(addnodes.download_reference), *tree.findall(addnodes.pending_xref)]:
        if link.get("reftype") != "myst" or link.get("refdomain") == "doc":
            continue
        path = Path(app.srcdir, here).parent.joinpath(link["reftarget"]).resolve()
        # Any other link stays for MyST, which reports it if it is broken.
        if path.exists() and path.is_relative_to(app.srcdir):
            linked.add(path)
            address = app.builder.get_relative_uri(here, page_of(app, path))
            link.replace_self(nodes.reference("", "", *link.children, refuri=address))


def pages_of(app: Sphinx, path: Path) -> Iterator[tuple[str, dict[str, Any], str]]:
    if path.is_dir():
        entries = sorted(path.glob("[!._]*"))
        for entry in entries:
            yield from pages_of(app, entry)
        items = (f'<li><a href="{path.name}/{e.name}.html">{e.name}</a></li>' for e in entries)
        body = f"<ul>{''.join(items)}</ul>"
    else:
        lexer = find_lexer_class_for_filename(path.name) or TextLexer
        body = highlight(path.read_text("utf-8"), lexer(), HtmlFormatter())
    title = html.escape(str(path.relative_to(app.srcdir)))
    yield page_of(app, path), {"title": title, "body": f"<h1>{title}</h1>{body}"}, "page.html"


def collect_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    for path in sorted(linked):
        yield from pages_of(app, path)


def setup(app: Sphinx) -> None:
    # This must come before Sphinx collects the downloads.
    app.connect("doctree-read", redirect_links, priority=400)
    app.connect("html-collect-pages", collect_pages)
