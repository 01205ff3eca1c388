"""A table of plain text, and its Markdown and LaTeX forms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

MARKDOWN = re.compile(r"[\\`*\[\]<>|&$~#!]|(?<![^\W_])_|_(?![^\W_])")
"""An underscore between two letters or digits is not emphasis."""

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # arguments, after a row's end
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "\N{MINUS SIGN}": "$-$",
    }
)


@dataclass(frozen=True)
class Column:
    title: str
    group: str = ""
    """A heading that neighbouring columns share."""
    words: bool = False
    """Aligned left, unlike numbers."""


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    """Small print under the text."""
    strong: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files."""
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each shared heading and the columns that it spans; nothing if there are none."""
        runs = groupby(column.group for column in self.columns)
        spans = [(group, len(list(run))) for group, run in runs]
        return spans if any(group for group, _ in spans) else []

    def markdown(self) -> str:
        head = [_markdown(f"{c.group}: {c.title}" if c.group else c.title) for c in self.columns]
        rule = [":--" if column.words else "--:" for column in self.columns]
        body = [[_markdown_cell(cell) for cell in row] for row in self.rows]
        lines = "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
        parts = [f"**{_markdown(self.title)}**", lines, _markdown(" ".join(self.notes))]
        return "\n\n".join(filter(None, parts)) + "\n"

    def latex(self) -> str:
        """A `table` that needs the packages booktabs and adjustbox."""
        groups = [rf"\multicolumn{{{span}}}{{c}}{{{_latex(group)}}}" for group, span in self.groups]
        head = [_latex(column.title) for column in self.columns]
        lines = [
            r"% \usepackage{booktabs,adjustbox}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(' '.join([f'{self.title}.', *self.notes]))}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{{''.join('l' if c.words else 'r' for c in self.columns)}}}",
            r"\toprule",
            *(_latex_row(row) for row in (groups, head) if row),
            r"\midrule",
            *(_latex_row([_latex_cell(cell) for cell in row]) for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def _markdown_cell(cell: Cell) -> str:
    text = f"**{_markdown(cell.text)}**" if cell.strong else _markdown(cell.text)
    return f"{text} ({_markdown(cell.note)})" if cell.note else text


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(LATEX)


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{_latex(cell.text)}}}" if cell.strong else _latex(cell.text)
    return rf"{text} {{\scriptsize ({_latex(cell.note)})}}" if cell.note else text


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
