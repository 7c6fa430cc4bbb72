"""Stories and views as lines of text: coloured on a terminal, and never with a log's control codes."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import to_builtins
from rich.console import Console
from rich.style import Style

from engine.story import AmountPart, CardPart, Line, MomentPart, PlayerPart, TextPart, duration, isk, moment
from engine.table.viewing import SeatView, View
from events.log.record import Record
from services.cli.terminal import one_line

_STYLES: dict[object, str] = {
    PlayerPart: "bold cyan", CardPart: "bold magenta", AmountPart: "yellow", MomentPart: "blue",
    "game": "bold", "result": "green", "clock": "red", "fairness": "dim", "detail": "dim", "margin": "dim",
}  # fmt: skip
"""The style of each type of story part, and of the plain text in each kind of line."""

Paint = Callable[[object, str], str]


def story(lines: Iterable[tuple[Record, Line]]) -> Iterator[str]:
    paint = _painter()
    for record, line in lines:
        margin = paint("margin", f"{record.seq:>6}  {moment(record.at).text}")
        parts = [paint(line.kind if type(part) is TextPart else type(part), part.text) for part in line.parts]
        yield f"{margin}  {''.join(parts)}\n"


def view(seen: View) -> Iterator[str]:
    paint = _painter()

    def row(label: str, text: str, style: object = None) -> str:
        return f"{paint('margin', f'{label:>16}')}  {paint(style, text)}\n"

    yield row("table", f"{seen.name} ({seen.game}, {seen.id})", "game")
    yield row("after record", f"{seen.seq}:{seen.hash}")
    yield row("time", moment(seen.now).text, MomentPart)
    yield row("status", f"{seen.status}, game {seen.game_number}" if seen.game_number else seen.status)
    yield row("Escrow", isk(seen.escrow).text, AmountPart)
    for seat in seen.seats:
        yield row(f"seat {seat.seat}", ", ".join(_about(seat, seat.seat in seen.to_act)), PlayerPart)
    for name, value in (to_builtins(seen.state) or {}).items():
        yield row(name.replace("_", " "), _readable(value))
    if seen.you:
        yield row(f"seat {seen.you.seat} holds", _readable(list(seen.you.hand)), CardPart)
        moves = (" ".join(map(_readable, move.values())) for move in to_builtins(seen.you.legal))
        yield row("and may", ", ".join(moves) or "-")
        if seen.you.insight:
            yield row("and knows", _readable(to_builtins(seen.you.insight)))


def _painter() -> Paint:
    """Returns a function that colours text. Rich only picks the codes: printing with it is far too slow."""
    console = Console()
    codes: dict[object, list[str]] = {}
    if console.file.isatty() and console.color_system and not console.no_color:
        codes = {key: Style.parse(style).render("|").split("|") for key, style in _STYLES.items()}

    def paint(style: object, text: str) -> str:
        safe = text if text.isprintable() else one_line(text)
        return safe.join(codes[style]) if style in codes else safe

    return paint


def _about(seat: SeatView, to_act: bool) -> Iterator[str]:
    yield from (seat.name, isk(seat.stack).text)
    if seat.bank_ms:
        yield f"{duration(seat.bank_ms)} in the bank"
    if to_act:
        yield "to move" if seat.deadline is None else f"to move before {moment(seat.deadline).text}"
    if seat.sitting_out:
        yield "sitting out"
    if seat.leaving:
        yield "leaving"


def _readable(value: object, nested: bool = False) -> str:
    match value:
        case None | [] | "":
            return "-"
        case bool():
            return "yes" if value else "no"
        case dict():
            text = ", ".join(f"{_label(key)}: {_readable(item, True)}" for key, item in value.items())
            return f"({text})" if nested else text or "-"
        case [*items]:
            return " ".join(_readable(item, True) for item in items)
    return str(value)


def _label(key: object) -> str:
    return f"seat {key}" if isinstance(key, int) else str(key).replace("_", " ")
