"""The command line. Commands import what they need, so that --help is quick."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from linkcast.errors import LinkcastError
from linkcast.front import plain_errors
from linkcast.options import option, with_data_options

app = typer.Typer(
    help="Predict the links of a graph.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make DIR a workspace in which `dvc repro` runs the pipeline."""
    from linkcast.workspace import create_workspace

    for path in create_workspace(folder):
        print(f"Kept the existing {path}")
    print(f"The workspace is ready. Go to {folder} and run: dvc repro")


@app.command()
@with_data_options
def inspect(
    options: dict[str, Any],
    edges: Annotated[str, typer.Argument(metavar="EDGES")],
    as_json: Annotated[bool, option("Print JSON.", None, "--json")] = False,
) -> None:
    """Show what linkcast reads from EDGES, and what it drops."""
    from linkcast.graph.snapshots import build_timeline, profile
    from linkcast.graph.windows import cut_windows
    from linkcast.report.describe import describe
    from linkcast.sources.read import read_events
    from linkcast.sources.spec import resolve_spec

    spec = resolve_spec({"source": edges} | options, "")
    events = read_events(spec)
    facts = profile(events, build_timeline(events, cut_windows(events, spec)))
    print(json.dumps(facts, indent=1) if as_json else describe(facts))


@app.command()
@with_data_options
def predict(
    options: dict[str, Any],
    out: Annotated[Path, option("Where to write: .csv, .tsv or .parquet.", "FILE")],
    edges: Annotated[str | None, typer.Argument(metavar="[EDGES]")] = None,
    top: Annotated[int | None, option("Write each node's K likeliest links.", "K")] = None,
    pairs: Annotated[Path | None, option("Score the pairs in this file.", "FILE")] = None,
    model: Annotated[str | None, option("The model. The default is ranker.", "NAME")] = None,
    settings: Annotated[list[str] | None, option("Set a param.", "KEY=VALUE", "--set")] = None,
    seed: Annotated[int | None, option("The default is 0.", "N")] = None,
    device: Annotated[str, option("auto, cpu or cuda.", "D")] = "auto",
    workers: Annotated[str, option("For --top: auto, a number or ray:HOST:PORT.", "W")] = "auto",
    save: Annotated[Path | None, option("Save the fitted model.", "DIR")] = None,
    load: Annotated[Path | None, option("Use a saved model in place of EDGES.", "DIR")] = None,
    embeddings: Annotated[Path | None, option("Also write node vectors.", "FILE.parquet")] = None,
) -> None:
    """Learn from all of EDGES and predict: missing links, or with --time the next window."""
    if (top is None) == (pairs is None) or (top is not None and top < 1):
        raise LinkcastError("Give either --top K, with K at least 1, or --pairs FILE.")
    if (edges is None) == (load is None):
        raise LinkcastError("Give either an EDGES file or --load DIR.")
    if load and (options or model or settings or seed is not None):
        raise LinkcastError("A loaded model keeps its data and params: leave out those options.")
    if embeddings and embeddings.suffix.lower() != ".parquet":
        raise LinkcastError("The file for --embeddings must end in .parquet.")
    _check_outputs([out, embeddings], [edges, pairs, options.get("nodes")], [save, load])

    from linkcast import predictor as api
    from linkcast.export import write_table
    from linkcast.jobs import ComputeSettings
    from linkcast.sources.pairs import read_pairs
    from linkcast.sources.spec import DatasetSpec

    compute = ComputeSettings.parse({"device": device, "workers": workers}, "")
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
        table = fitted.top(top or 0, workers=compute.workers)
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
