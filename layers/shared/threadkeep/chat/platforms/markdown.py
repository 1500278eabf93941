"""Read a model's Markdown into styled runs of text, which each platform then writes in its own way."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

Style = Literal["bold", "italic", "strikethrough", "code", "pre"]
WORD_JOINER = "\u2060"  # Invisible, and enough to keep a platform from reading two characters as one sign.

_INLINE_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strikethrough"}


class Span(NamedTuple):
    text: str
    styles: tuple[Style, ...] = ()  # Outermost first.
    language: str = ""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def parse_markdown(text: str) -> list[Span]:
    spans = list(_blocks(SyntaxTreeNode(_parser().parse(text)).children, "\n\n", ""))
    return spans if any(span.text.strip() for span in spans) else [Span(text)]


def _blocks(nodes: Sequence[SyntaxTreeNode], gap: str, margin: str) -> Iterator[Span]:
    for position, node in enumerate(nodes):
        is_preformatted = node.type in ("fence", "code_block", "table")
        if position:
            yield Span(gap if is_preformatted else gap + margin)
        if node.type == "table":
            yield Span(_table(node), ("pre",))
        elif is_preformatted:
            language = re.match(r"[\w+#-]{0,20}", node.info)
            yield Span(node.content.rstrip("\n"), ("pre",), language[0] if language else "")
        elif node.type == "blockquote":
            yield Span("> ")
            yield from _blocks(node.children, "\n", margin + "> ")
        elif node.type in ("bullet_list", "ordered_list"):
            yield from _list(node, margin)
        elif node.type == "hr":
            yield Span("———")
        else:
            yield from _inline(node, ("bold",) if node.type == "heading" else (), margin)


def _list(node: SyntaxTreeNode, margin: str) -> Iterator[Span]:
    for position, item in enumerate(node.children):
        marker = f"{int(node.attrs.get('start', 1)) + position}." if node.type == "ordered_list" else "•"
        yield Span(f"\n{margin}{marker} " if position else f"{marker} ")
        yield from _blocks(item.children, "\n", margin + "   ")


def _table(node: SyntaxTreeNode) -> str:
    """No platform draws tables, so the columns are lined up in a fixed-width block."""
    rows = [[_words(cell) for cell in row.children] for section in node.children for row in section.children]
    widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _words(node: SyntaxTreeNode) -> str:
    return "".join(span.text for span in _inline(node, (), ""))


def _inline(parent: SyntaxTreeNode, styles: tuple[Style, ...], margin: str) -> Iterator[Span]:
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield Span("\n" + margin)
        elif node.type == "code_inline":
            yield Span(node.content, (*styles, "code"))
        elif node.type == "text":
            yield Span(node.content, styles)
        else:
            style = _INLINE_STYLES.get(node.type)
            label = list(_inline(node, (*styles, style) if style and style not in styles else styles, margin))
            yield from label
            # The target is always in sight: a label could pass off any address as another.
            target = str(node.attrs.get("href") or node.attrs.get("src") or "")
            if target and target.removeprefix("mailto:") != "".join(span.text for span in label):
                yield Span(f" ({target})", styles)


def write_marked(
    spans: Sequence[Span], marks: Mapping[Style, str], escape: Callable[[str], str] = str, name_language: bool = False
) -> str:
    """For platforms that set a style with a mark on each side. `escape` is for the text outside code."""

    def write(run: Sequence[Span], depth: int) -> Iterator[str]:
        for styles, group in groupby(run, lambda span: span.styles[depth : depth + 1]):
            members = list(group)
            text = "".join(span.text for span in members)
            if not styles:
                yield escape(text)
            elif styles == ("pre",):
                unfenced = re.sub(r"`(?=`)", "`" + WORD_JOINER, text) if "```" in text else text
                yield f"```{members[0].language if name_language else ''}\n{unfenced}\n```"
            elif styles == ("code",):
                yield escape(text) if "`" in text else f"`{text}`"
            else:
                inner, mark = "".join(write(members, depth + 1)), marks[styles[0]]
                # A mark next to a space is shown instead of obeyed.
                yield inner.replace(inner.strip(), f"{mark}{inner.strip()}{mark}", 1) if inner.strip() else inner

    return "".join(write(spans, 0))
