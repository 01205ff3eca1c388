"""The command line. Commands import what they need, so that --help is quick."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from linkcast.errors import LinkcastError
from linkcast.front import plain_errors

app = typer.Typer(
    help="Predict the links of a graph.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _option(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Format = Annotated[str | None, _option("The file's format, if its name does not tell.", "F")]
Source = Annotated[str | None, _option("The source column: a name, or a position from 1.", "C")]
Target = Annotated[str | None, _option("The target column.", "C")]
Header = Annotated[bool | None, _option("Whether the first row names the columns.")]
Weight = Annotated[str | None, _option("The column of link weights.", "C")]
Time = Annotated[str | None, _option("The column of times. Makes the graph temporal.", "C")]
TimeFormat = Annotated[str | None, _option("Such as day-first, seconds or %d/%m/%Y.", "F")]
Window = Annotated[str | None, _option("A snapshot's length: 60d, 3mo, 4y or a number.", "W")]
Start = Annotated[str | None, _option("Leave out events before this time.", "T")]
End = Annotated[str | None, _option("Leave out events at or after this time.", "T")]
Text = Annotated[str | None, _option("The column of text.", "C")]
Nodes = Annotated[str | None, _option("A table of nodes with text or numbers.", "FILE")]
Directed = Annotated[bool | None, _option("Tell u,v from v,u.", None, "--directed")]
Bipartite = Annotated[
    bool | None, _option("Sources and targets differ in kind.", None, "--bipartite")
]


def _data_options(context: typer.Context) -> dict[str, Any]:
    from linkcast.sources.spec import DatasetSpec

    given = context.params.items()
    return {k: v for k, v in given if k in DatasetSpec.model_fields and v is not None}


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make DIR a workspace in which `dvc repro` runs the pipeline."""
    from linkcast.workspace import create_workspace

    for path in create_workspace(folder):
        print(f"Kept the existing {path}")
    print(f"The workspace is ready. Go to {folder} and run: dvc repro")


@app.command()
def inspect(
    context: typer.Context,
    edges: Annotated[str, typer.Argument(metavar="EDGES")],
    format: Format = None,
    source_column: Source = None,
    target_column: Target = None,
    header: Header = None,
    weight: Weight = None,
    time: Time = None,
    time_format: TimeFormat = None,
    window: Window = None,
    start: Start = None,
    end: End = None,
    text: Text = None,
    nodes: Nodes = None,
    directed: Directed = None,
    bipartite: Bipartite = None,
    as_json: Annotated[bool, _option("Print JSON.", None, "--json")] = False,
) -> None:
    """Show what linkcast reads from EDGES, and what it drops."""
    from linkcast.graph.snapshots import build_timeline, profile
    from linkcast.graph.windows import cut_windows
    from linkcast.report.describe import describe
    from linkcast.sources.read import read_events
    from linkcast.sources.spec import resolve_spec

    spec = resolve_spec({"source": edges} | _data_options(context), "")
    events = read_events(spec)
    facts = profile(events, build_timeline(events, cut_windows(events, spec)))
    print(json.dumps(facts, indent=1) if as_json else describe(facts))


@app.command()
def predict(
    context: typer.Context,
    out: Annotated[Path, _option("Where to write: .csv, .tsv or .parquet.", "FILE")],
    edges: Annotated[str | None, typer.Argument(metavar="[EDGES]")] = None,
    top: Annotated[int | None, _option("Write each node's K likeliest links.", "K")] = None,
    pairs: Annotated[Path | None, _option("Score the pairs in this file.", "FILE")] = None,
    model: Annotated[str | None, _option("The model. The default is ranker.", "NAME")] = None,
    settings: Annotated[list[str] | None, _option("Set a param.", "KEY=VALUE", "--set")] = None,
    seed: Annotated[int | None, _option("The default is 0.", "N")] = None,
    device: Annotated[str, _option("auto, cpu or cuda.", "D")] = "auto",
    save: Annotated[Path | None, _option("Save the fitted model.", "DIR")] = None,
    load: Annotated[Path | None, _option("Use a saved model in place of EDGES.", "DIR")] = None,
    embeddings: Annotated[Path | None, _option("Also write node vectors.", "FILE.parquet")] = None,
    format: Format = None,
    source_column: Source = None,
    target_column: Target = None,
    header: Header = None,
    weight: Weight = None,
    time: Time = None,
    time_format: TimeFormat = None,
    window: Window = None,
    start: Start = None,
    end: End = None,
    text: Text = None,
    nodes: Nodes = None,
    directed: Directed = None,
    bipartite: Bipartite = None,
) -> None:
    """Learn from all of EDGES and predict: missing links, or with --time the next window."""
    options = _data_options(context)
    if (top is None) == (pairs is None) or (top is not None and top < 1):
        raise LinkcastError("Give either --top K, with K at least 1, or --pairs FILE.")
    if (edges is None) == (load is None):
        raise LinkcastError("Give either an EDGES file or --load DIR.")
    if load and (options or model or settings or seed is not None):
        raise LinkcastError("A loaded model keeps its data and params: leave out those options.")
    if embeddings and embeddings.suffix.lower() != ".parquet":
        raise LinkcastError("The file for --embeddings must end in .parquet.")
    _check_outputs([out, embeddings], [edges, pairs, nodes], [save, load])

    from linkcast import predictor as api
    from linkcast.export import write_table
    from linkcast.jobs import keep_freed_memory
    from linkcast.sources.pairs import read_pairs
    from linkcast.sources.spec import DatasetSpec

    keep_freed_memory()
    if save:
        api.check_save_target(save)
    spec = DatasetSpec.parse(options, "")
    if pairs:
        read_pairs(pairs, spec)  # so that a bad file fails before training
    if load:
        fitted = api.load(load, device)
    else:
        params = dict(map(_key_and_value, settings or []))
        fitted = api.fit(
            edges, model or "ranker", params=params, seed=seed or 0, device=device, **options
        )
    if save:
        fitted.save(save)
    if pairs:
        table = fitted.score(read_pairs(pairs, spec, set(fitted.ids.to_pylist())))
    else:
        table = fitted.top(top or 0)
    if embeddings:
        write_table(fitted.embeddings(), embeddings)
    write_table(table, out)
    print(f"Wrote {table.num_rows:,} rows to {out}")


def _check_outputs(outputs: list, inputs: list, models: list) -> None:
    taken = [Path(path).expanduser().resolve() for path in inputs if path]
    for path in filter(None, outputs):
        if path.is_dir():
            raise LinkcastError(f"{path} is a folder. Name a file to write.")
        if path.resolve() in taken:
            raise LinkcastError(f"{path} is used twice. Writing it would destroy the other use.")
        if any(path.resolve().is_relative_to(folder.resolve()) for folder in filter(None, models)):
            raise LinkcastError(f"{path} lies in the model's folder. Write it somewhere else.")
        taken.append(path.resolve())


def _key_and_value(setting: str) -> tuple[str, Any]:
    from ruamel.yaml import YAML, YAMLError

    key, equals, value = setting.partition("=")
    if not (key and equals):
        raise LinkcastError(f"--set takes KEY=VALUE, as in --set epochs=200, not '{setting}'.")
    try:
        return key.strip(), YAML(typ="safe").load(value)
    except YAMLError:
        raise LinkcastError(f"--set {key}: cannot read the value '{value}'.") from None


def main() -> None:
    with plain_errors():
        app()
