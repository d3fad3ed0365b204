"""Doxygen's input filter: prints a header with its plain comments marked as documentation.

Usage: header_comments.py HEADER
"""

import re
import sys
import textwrap
from pathlib import Path

# Only a // comment that starts its line can go on in the next.
COMMENT = r"/\*(?:(?!\*/)[\s\S])*\*/|(?<![^\n]) *//.*(?:\n *//.*)*|//.*"
# A line that declares something, and neither opens nor closes a struct or the file.
DECLARATION = r"(?! */\*|typedef struct \w+ \{|\} nbor_|\}\n|extern |#if|#endif).+\n"
# The first sentence between the dashes is a section's title, and the rest is its text.
SECTION = re.compile(r"/\* ---- ([^.\n]+?)(?:\. | (?=----))(.*?)\*/", re.DOTALL)


def group_name(header: Path, title: str) -> str:
    return re.sub(r"\W+", "_", f"{header.stem} {title}")


def prose(paragraph: str) -> str:
    escaped = re.sub(r'[\\@&$#<>%"]|::|--', r"\\\g<0>", paragraph)
    names = r"`([^`]+)`|\b((?:nbor|NBOR)_\w+\b(?!\.h))"
    return re.sub(names, lambda name: f"<tt>{name[1] or name[2]}</tt>", escaped)


def marked_up(comment: str) -> str:
    """Indented paragraphs stay preformatted, and no character becomes a command by chance."""
    text = re.sub(r"\A/\* ?| ?\*/\Z", "", comment.strip())
    text = re.sub(r"(?m)^ *(//|\*)( |$)", "", text)
    return "\n\n".join(
        f"@verbatim\n{textwrap.dedent(part)}\n@endverbatim" if part[:4].isspace() else prose(part)
        for part in text.split("\n\n")
    )


def attached(code: str) -> str:
    """A comment describes the code before it on its line, or else the code below it."""

    def mark(comment: re.Match[str]) -> str:
        is_trailing = code[: comment.start()].rpartition("\n")[2].strip()
        return f"/**{'<' if is_trailing else ''} {marked_up(comment[0])} */"

    return re.sub(COMMENT, mark, code)


def as_paragraph(found: re.Match[str]) -> str:
    """In C, a comment may head several declarations. Groups also keep mixed kinds in order."""
    comment, code = found["comment"] or "", found["code"]
    if not code:
        return attached(found[0])
    is_heading = found["gap"] or len(re.findall(";|#define", re.sub(COMMENT, "", code))) > 1
    heading, code = (marked_up(comment), code) if is_heading else ("", comment + code)
    return f"/** @name\n{heading}\n@{{ */\n{attached(code)}/** @}} */\n"


def in_paragraphs(code: str) -> str:
    paragraph = rf"^(?P<comment> *(?:{COMMENT})\n(?P<gap>\n)?)?(?P<code>(?:{DECLARATION})*)"
    return re.sub(paragraph, as_paragraph, code, flags=re.MULTILINE)


def documented(header: Path) -> str:
    _, introduction, code = re.split(f"({COMMENT})", header.read_text("utf-8"), maxsplit=1)
    # Doxygen would follow the includes inside namespaces, to code that is not public.
    code = re.sub("#include.*", "", code)
    # The comment that closes a namespace describes nothing.
    code = re.sub("// namespace.*", "", code)
    # A user names neither of these namespaces.
    code = re.sub("inline namespace api {|namespace HWY_NAMESPACE {", 'extern "C++" {', code)
    start, *sections = SECTION.split(code)
    result = f"/** @file\n\n{marked_up(introduction)} */{attached(start)}"
    for title, text, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        text = marked_up(text.replace("----", ""))
        result += f"/** @defgroup {group_name(header, title)} {title}\n\n{text}\n@{{ */"
        result += f"{in_paragraphs(body)}\n/** @}} */\n"
    return result


if __name__ == "__main__":
    print(documented(Path(sys.argv[1])))
