"""Draws the cost of a small cycle against the size of the corpus, for docs/design/performance.md."""

from math import ceil, log10

LEFT, RIGHT, TOP, BOTTOM = 70, 590, 50, 250


def draw(costs, target):
    """An SVG, from CPU seconds by the number of ads, and the most that they may grow by."""
    least, most = min(costs), max(costs)
    limit = target * costs[least]
    ceiling = 2 * ceil(max(limit, *costs.values()) * 1.1 / 2)

    def x(ads):
        return round(LEFT + 20 + (RIGHT - LEFT - 40) * log10(ads / least) / log10(most / least))

    def y(seconds):
        return round(BOTTOM - (BOTTOM - TOP) * seconds / ceiling)

    def text(at_x, at_y, words, anchor="middle", fill="#333"):
        return f'<text x="{at_x}" y="{at_y}" text-anchor="{anchor}" fill="{fill}">{words}</text>'

    parts = ['<rect width="640" height="310" fill="white"/>', text(320, 26, "CPU seconds for 200 new ads")]
    for seconds in range(0, ceiling + 1, 2):
        parts += [
            f'<path d="M{LEFT} {y(seconds)}H{RIGHT}" stroke="#ddd"/>',
            text(LEFT - 8, y(seconds) + 4, seconds, "end"),
        ]
    parts.append(f'<path d="M{LEFT} {y(limit)}H{RIGHT}" stroke="#b33" stroke-dasharray="6 4"/>')
    parts.append(text(LEFT + 4, y(limit) - 6, f"target: {target} times the cost at {least:,}", "start", "#b33"))
    points = " ".join(f"{x(ads)},{y(costs[ads])}" for ads in sorted(costs))
    parts.append(f'<polyline points="{points}" fill="none" stroke="#1767b0" stroke-width="2"/>')
    for ads, seconds in costs.items():
        parts.append(f'<circle cx="{x(ads)}" cy="{y(seconds)}" r="4" fill="#1767b0"/>')
        parts += [text(x(ads), y(seconds) + 20, f"{seconds:.1f}"), text(x(ads), BOTTOM + 20, f"{ads:,}")]
    parts.append(text(330, BOTTOM + 44, "live ads, on a logarithmic scale"))
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="310" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])
