"""Draws the speed-ups as an SVG bar chart.

Bars grow from 1 on a logarithmic axis, so half the speed is as long a bar as twice the speed.
The background is left clear, and the colours are mid-tones that suit light and dark pages.
"""

import math

from .race import Result
from .timing import on_threads

GREY = "#7d8590"
PEER_COLORS = ["#3987e5", "#d9772b"]
NAMES_WIDTH, PANEL_WIDTH, NUMBER_WIDTH = 110, 320, 44
TOP, BAR_HEIGHT, ROW_GAP = 58, 12, 9


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def box(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{color}"/>'


def speed_up_chart(panels: dict[int, dict[str, Result]], rivals: list[str]) -> str:
    """One panel for each number of threads, all on one scale."""
    names = list(dict.fromkeys(name for results in panels.values() for name in results))
    logs = [
        math.log2(result.speed_up(peer))
        for results in panels.values()
        for result in results.values()
        for peer in rivals
    ]
    low, high = min(-0.25, *logs), max(0.25, *logs)
    scale = (PANEL_WIDTH - 2 * NUMBER_WIDTH) / (high - low)
    row_height = BAR_HEIGHT * len(rivals) + ROW_GAP
    bottom = TOP + row_height * len(names)

    parts = [text(0, 14, "Speed-up of ndops, on a log scale, over")]
    for k, peer in enumerate(rivals):
        parts += [box(250 + 115 * k, 4, 11, 11, PEER_COLORS[k]), text(265 + 115 * k, 14, peer)]
    for row, name in enumerate(names):
        parts.append(text(0, TOP + (row + 0.5) * row_height, name))
    for panel, (threads, results) in enumerate(panels.items()):
        level = NAMES_WIDTH + panel * PANEL_WIDTH + NUMBER_WIDTH - low * scale
        parts.append(text(level, TOP - 14, on_threads(threads), "middle", 13))
        for name, result in results.items():
            for k, peer in enumerate(rivals):
                y = TOP + names.index(name) * row_height + k * BAR_HEIGHT
                ratio = result.speed_up(peer)
                end = level + scale * math.log2(ratio)
                parts.append(
                    box(min(level, end), y, abs(end - level), BAR_HEIGHT - 1, PEER_COLORS[k])
                )
                x, anchor = (end + 4, "start") if ratio >= 1 else (end - 4, "end")
                parts.append(text(x, y + BAR_HEIGHT - 2, f"{ratio:.2f}x", anchor, 11))
        parts += [
            box(level - 0.5, TOP - 6, 1, bottom - TOP + 4, GREY),
            text(level - 18, bottom + 12, "slower", "end"),
            text(level, bottom + 12, "1.0", "middle"),
            text(level + 18, bottom + 12, "faster"),
        ]
    width, height = max(480, NAMES_WIDTH + PANEL_WIDTH * len(panels)), bottom + 20
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" fill="{GREY}">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
