"""The race as an SVG bar chart. It has no background, and its colours read on light and dark pages."""

from collections.abc import Sequence
from html import escape

from .race import RowResult

_INK, _MEAN, _WORST = "#777f88", "#2f81f7", "#c9770a"
_WIDTH, _LEFT, _LONGEST_BAR = 720, 250, 410
_TOP, _ROW_HEIGHT, _BAR_HEIGHT = 62, 42, 14


def svg(results: Sequence[RowResult]) -> str:
    scale = _LONGEST_BAR / max(1, *(result.mean for result in results))
    bottom = _TOP + _ROW_HEIGHT * len(results)
    title = "Speed of connect-llm as a multiple of the fastest peer's"
    shapes = [
        f"<title>{title}</title>",
        _text(_LEFT, 18, title, 'font-weight="bold"'),
        *_bar(_LEFT, 30, _BAR_HEIGHT, _MEAN, "Geometric mean of the pairs"),
        *_bar(_LEFT + 220, 30, _BAR_HEIGHT, _WORST, "Worst pair"),
    ]
    for number, result in enumerate(results):
        top = _TOP + _ROW_HEIGHT * number
        shapes.append(_text(_LEFT - 10, top + _BAR_HEIGHT + 5, result.row.title, 'text-anchor="end"'))
        for y, ratio, colour in (top, result.mean, _MEAN), (top + _BAR_HEIGHT + 2, result.worst.hardest.ratio, _WORST):
            shapes += _bar(_LEFT, y, ratio * scale, colour, f"{ratio:.1f}x")
    parity = _LEFT + scale
    shapes += [
        f'<path d="M{parity:.1f} {_TOP - 6}V{bottom - 4}" stroke="{_INK}" stroke-dasharray="3 3"/>',
        _text(parity, bottom + 10, "1x: the peer", 'text-anchor="middle"'),
    ]
    frame = f'width="{_WIDTH}" height="{bottom + 20}" viewBox="0 0 {_WIDTH} {bottom + 20}" role="img"'
    font = f'font-family="system-ui, sans-serif" font-size="13" fill="{_INK}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame} {font}>', *shapes, "</svg>\n"])


def _bar(x: float, y: float, length: float, colour: str, label: str) -> list[str]:
    rectangle = f'<rect x="{x}" y="{y}" width="{length:.1f}" height="{_BAR_HEIGHT}" rx="2" fill="{colour}"/>'
    return [rectangle, _text(x + length + 6, y + _BAR_HEIGHT - 2, label)]


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {attributes}>{escape(words)}</text>'
