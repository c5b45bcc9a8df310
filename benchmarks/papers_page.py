"""Markdown tables, and putting them between the markers of docs/results.md."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from visavis.evaluation.protocols.summary import Spread


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))


def percent(rate: Spread | None, spread: bool = False) -> str:
    if rate is None:
        return "too few"
    return f"{100 * rate.mean:.1f}" + (f" ± {100 * rate.deviation:.1f}" if spread and rate.deviation else "")


def p_value(value: float | None) -> str:
    return "" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def fill(page: Path, tables: dict[str, str]) -> None:
    text = page.read_text(encoding="utf-8")
    for name, content in tables.items():
        before, after = re.split(rf"(?s)<!-- {name} -->.*?<!-- end -->", text)
        text = f"{before}<!-- {name} -->\n{content}\n<!-- end -->{after}"
    page.write_text(text, encoding="utf-8")
