"""The manual that comes with Moorings: its pages, their pictures, and a search of them."""

import re
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter

from moorings.base.errors import NotFoundError
from moorings.base.home import bundled
from moorings.base.phrases import counted
from moorings.ui.theme.appearance import colors

FOLDER = bundled("docs")
CONTENTS = FOLDER / "README.md"
_MOST_FOUND = 30
_FENCED = re.compile(r"(?ms)^```.*?^```")


@dataclass(frozen=True)
class ManualPage:
    file: Path  # its links start from here
    markdown: str
    pictures: dict[str, QImage]


def anchor_of(heading: str) -> str:
    """As GitHub makes it, since the pages' links are written for that."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def read_page(file: Path, picture_width: int) -> ManualPage:
    """Safe to call on another thread."""
    try:
        text = file.read_text(encoding="utf-8")
    except OSError:
        raise NotFoundError("That page is only in Moorings’ source repository.") from None
    links = re.findall(r"!\[.*?\]\((.+?)\)", text)
    pictures = {link: _picture(file.parent / link, picture_width) for link in links}
    # Qt drops all that follows a tag that is never closed.
    return ManualPage(file, text.replace("<br>", "<br/>"), pictures)


def _picture(file: Path, width: int) -> QImage:
    """With a frame, or a screenshot would pass for a part of the window."""
    picture = QImage(str(file)).scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
    with QPainter(picture) as painter:
        painter.setPen(QColor(colors().track))
        painter.drawRect(picture.rect().adjusted(0, 0, -1, -1))
    return picture


def search(words: str) -> ManualPage:
    """A page of links to the sections that have every word, in their heading first."""
    wanted, found = words.casefold().split(), []
    for folder in ("guide", "reference"):
        for file in sorted((FOLDER / folder).glob("*.md")):
            text = _FENCED.sub(lambda code: code[0].replace("\n", " "), file.read_text("utf-8"))
            parts = re.split(r"(?m)^#+ (.*)", text)
            for heading, body in zip(parts[1::2], parts[2::2], strict=True):
                if all(word in f"{heading} {body}".casefold() for word in wanted):
                    is_about_it = all(word in heading.casefold() for word in wanted)
                    link = f"[{heading}]({folder}/{file.name}#{anchor_of(heading)})"
                    where = "" if heading == parts[1] else f" · {parts[1]}"
                    found.append(((not is_about_it, folder), f"- {link}{where}"))
    lines = [line for _, line in sorted(found, key=lambda each: each[0])[:_MOST_FOUND]]
    title = (
        f"Found in {counted(len(found), 'section')}" if found else "Nothing in the manual matches"
    )
    more = ["", "Add a word to see the others."] if found[_MOST_FOUND:] else []
    return ManualPage(CONTENTS, "\n".join([f"## {title}", "", *lines, *more]), {})
