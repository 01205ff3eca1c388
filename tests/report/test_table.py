import pytest

from linkcast.report.table import Cell, Column, Table

TABLE = Table(
    "name",
    "Scores",
    [Column("Model", words=True), Column("AUC", "strict"), Column("MRR", "strict")],
    [[Cell("katz"), Cell("0.9 ± 0.1", strong=True), Cell("0.2", "tie")]],
    ["A note."],
)


def everywhere(text):
    return Table("name", text, [Column(text, text)], [[Cell(text, text)]], [text])


def test_markdown():
    assert TABLE.markdown() == (
        "**Scores**\n\n"
        "| Model | strict: AUC | strict: MRR |\n"
        "| :-- | --: | --: |\n"
        "| katz | **0.9 ± 0.1** | 0.2 (tie) |\n\n"
        "A note.\n"
    )


def test_latex():
    lines = TABLE.latex().splitlines()
    assert r"\caption{Scores. A note.}" in lines
    assert lines[lines.index(r"\begin{tabular}{lrr}") + 1 : lines.index(r"\end{tabular}")] == [
        r"\toprule",
        r"\multicolumn{1}{c}{} & \multicolumn{2}{c}{strict} \\",
        r"Model & AUC & MRR \\",
        r"\midrule",
        r"katz & \textbf{0.9 $\pm$ 0.1} & 0.2 {\scriptsize (tie)} \\",
        r"\bottomrule",
    ]


@pytest.mark.parametrize(
    ("text", "markdown", "latex"),
    [
        ("<script>", r"\<script\>", r"\textless{}script\textgreater{}"),
        ("$x$", r"\$x\$", r"\$x\$"),
        ("a_b&c", r"a_b\&c", r"a\_b\&c"),
        ("_a_ *b*", r"\_a\_ \*b\*", r"\_a\_ {*}b{*}"),
        ("a|b\n\nc", r"a\|b c", r"a\textbar{}b c"),
        (r"\input{x} 5%", r"\\input{x} 5%", r"\textbackslash{}input\{x\} 5\%"),
        ("[a](b)", r"\[a\](b)", "{[}a{]}(b)"),
    ],
)
def test_text_is_escaped_in_title_headings_cell_and_notes(text, markdown, latex):
    assert everywhere(text).markdown().count(markdown) == 6
    assert everywhere(text).latex().count(latex) == 6
