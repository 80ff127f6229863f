"""What a call answered, as text, JSON or images."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QRect, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from moorings.tools.manual_calls import ManualResult
from moorings.ui.theme.appearance import colors
from moorings.ui.theme.fonts import Type, px
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.buttons import Button
from moorings.ui.widgets.cards import Divider
from moorings.ui.widgets.choices import Chips
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import Paragraph, announce
from moorings.ui.widgets.layouts import STRETCH, clear, column, holder, row
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Badge, paint_box
from moorings.ui.wording import DENIED, counted, latency

_MOST_SHOWN = 50_000  # characters; Qt lays out a long line all at once
_MOST_IMAGES = 8
_MOST_LINES = 14
_COLUMNS = 44
_PLAIN_FORMATS = (b"png", b"jpeg", b"gif", b"webp", b"bmp")  # an SVG can refer to local files


def decode_images(answer: ManualResult) -> list[QImage]:
    """Safe to call on another thread."""
    images = []
    for data in answer.images[:_MOST_IMAGES]:
        source = QBuffer()
        source.setData(data)
        reader = QImageReader(source)
        if bytes(reader.format().data()) in _PLAIN_FORMATS:
            images.append(reader.read())
    return [image for image in images if not image.isNull()]


class ResultView(QWidget):
    def __init__(self, *actions: QWidget) -> None:
        super().__init__()
        self._texts: dict[str, str] = {}
        self._images: Sequence[QImage] = ()
        self._left_out = 0
        self._outcome = Pill(Badge(""))
        self._views = Chips("Show the result as")
        self._box = TextBox("Result", "The answer is empty.")
        self._box.make_read_only()
        self._pictures = column()
        self._gallery = holder(self._pictures)
        self._note = Paragraph("", Type.SMALL, "muted")
        self._views.chosen.connect(self._show_view)
        heading = row(self._outcome, STRETCH, self._views)
        copy = Button("Copy", self._copy, icon="mdi6.content-copy", small=True)
        parts = (heading, self._box, self._gallery, self._note, row(copy, *actions, STRETCH))
        self.setLayout(column(Divider(), 2, *parts, gap=10))

    def show_answer(self, answer: ManualResult, images: Sequence[QImage]) -> None:
        self._texts, self._images = {"Text": answer.text, "JSON": answer.json}, images
        self._left_out = len(answer.images) - len(images)
        if answer.denied:
            self._outcome.set_badge(DENIED)
        elif answer.failed:
            self._outcome.set_badge(Badge("Failed", Tone.BAD, "mdi6.close-thick"))
        else:
            took = f"Answered in {latency(answer.ms)}"
            self._outcome.set_badge(Badge(took, Tone.GOOD, "mdi6.check-bold"))
        views = ["Image"] * bool(images) + ["Text"] * bool(answer.text or not images)
        views += ["JSON"] * bool(answer.json)
        self._views.set_options([(view, view) for view in views])
        self._views.keep_to_one_line()
        self._views.setVisible(len(views) > 1)
        clear(self._pictures)
        for image in images:
            self._pictures.addWidget(_Picture(image))
        self._show_view(views[0])
        announce(self, self._outcome.text())

    def _show_view(self, view: str) -> None:
        text = self._texts.get(view, "")
        shown = text[:_MOST_SHOWN]
        self._box.setPlainText(shown)
        lines = sum(1 + len(line) // _COLUMNS for line in shown.split("\n"))
        self._box.show_lines(max(2, min(lines, _MOST_LINES)))
        self._box.setVisible(view != "Image")
        self._gallery.setVisible(view == "Image")
        if shown != text:
            self._note.say(f"The first {len(shown):,} of {len(text):,} characters. Copy takes all.")
        else:
            left_out = f"{counted(self._left_out, 'image')} cannot be shown here."
            self._note.say(left_out if self._left_out and view != "JSON" else "")

    def _copy(self) -> None:
        if self._views.value == "Image":
            QApplication.clipboard().setImage(self._images[0])
        else:
            QApplication.clipboard().setText(self._texts[self._views.value])


class _Picture(QWidget):
    """Shrunk to fit, and never enlarged."""

    def __init__(self, image: QImage) -> None:
        super().__init__()
        self._image = self._scaled = image
        self.setAccessibleName(f"An image of {image.width()} by {image.height()} pixels")
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._fitted(width).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        place = QRect(self.rect().topLeft(), self._fitted(self.width()))
        pixels = place.size() * self.devicePixelRatio()
        if self._scaled.size() != pixels:  # the painter's own scaling makes small print ragged
            smooth = Qt.TransformationMode.SmoothTransformation
            self._scaled = self._image.scaled(pixels, Qt.AspectRatioMode.IgnoreAspectRatio, smooth)
        with QPainter(self) as painter:
            painter.drawImage(place, self._scaled)
            paint_box(painter, place, 0, None, colors().border)

    def _fitted(self, width: int) -> QSize:
        room = QSize(width, px(420)).boundedTo(self._image.size())
        return self._image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
