"""Expanded text that remembers where it came from, so that a secret can be redacted at the place it was typed."""

from collections.abc import Iterator, Sequence

from policies.engine.reading.places import HOLE

# What it means, how it is shown, and the stretch of other text that it was read from, if any.
Piece = tuple[str, str, "Text | None", int, int]


class Text(str):
    pieces: Sequence[Piece] | None = None  # None for the shell line itself
    shown: str  # with each unknown part as it was written
    is_script = False  # its secrets are found by reading it, not by searching it

    def whole(self) -> Piece:
        return (self, self.shown, self, 0, len(self))

    def cut(self, start: int, end: int | None = None) -> "Text":
        end = len(self) if end is None else end
        return compose([(self[start:end], self.show(start, end), self, start, end)])

    def show(self, start: int, end: int) -> str:
        if self.pieces is None or self.shown == self:
            return self[start:end]
        return "".join(
            origin.show(first + low, first + high)
            if origin is not None and len(text) == last - first
            else shown if high - low == len(text) else text[low:high].replace(HOLE, "")
            for (text, shown, origin, first, last), low, high in self._overlaps(start, end)
        )  # fmt: skip

    def origins(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The stretches of the shell line that gave this span its literal characters."""
        if self.pieces is None:
            yield start, end
            return
        for (text, _, origin, first, last), low, high in self._overlaps(start, end):
            if origin is not None:
                escape = len(text) != last - first
                yield from origin.origins(first, last) if escape else origin.origins(first + low, first + high)

    def _overlaps(self, start: int, end: int) -> Iterator[tuple[Piece, int, int]]:
        offset = 0
        for piece in self.pieces or ():
            low, high = max(start - offset, 0), min(end - offset, len(piece[0]))
            if low < high:
                yield piece, low, high
            offset += len(piece[0])
            if offset >= end:
                return


def line(source: str) -> Text:
    text = Text(source)
    text.shown = source
    return text


def compose(pieces: Sequence[Piece]) -> Text:
    if len(pieces) == 1:
        text = Text(pieces[0][0])
        text.shown = pieces[0][1]
    else:
        text = Text("".join([piece[0] for piece in pieces]))
        text.shown = "".join([piece[1] for piece in pieces])
    text.pieces = pieces
    return text


def made_up(value: str, shown: str | None = None) -> Text:
    """Text that was not typed in the line."""
    return compose([(value, value if shown is None else shown, None, 0, 0)])


def join(words: Sequence[Text], separator: str = " ") -> Text:
    gap: Piece = (separator, separator.shown if isinstance(separator, Text) else separator, None, 0, 0)
    return compose([piece for word in words for piece in (gap, word.whole())][1:])
