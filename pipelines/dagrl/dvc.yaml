# Made by `make pipelines` from linkcast's own dvc.yaml. Edit params.yaml instead.
stages:
  check:
    cmd: PYTHONPATH=../.. python -m stages.check
    deps:
    - params.yaml
    - ../../linkcast
    - ../../stages
    outs:
    - artifacts/check:
        cache: false
  download:
    matrix:
      dataset: ${datasets}
    cmd: PYTHONPATH=../.. python -m stages.download ${item.dataset}
    deps:
    - artifacts/check/code/download.json
    - artifacts/check/datasets/${item.dataset}.json
    outs:
    - artifacts/download/${item.dataset}:
        cache: false
  ingest:
    matrix:
      dataset: ${datasets}
    cmd: PYTHONPATH=../.. python -m stages.ingest ${item.dataset}
    deps:
    - artifacts/check/code/ingest.json
    - artifacts/check/datasets/${item.dataset}.json
    - artifacts/download/${item.dataset}
    params:
    - datasets.${item.dataset}
    outs:
    - artifacts/ingest/${item.dataset}
  snapshots:
    matrix:
      dataset: ${datasets}
    cmd: PYTHONPATH=../.. python -m stages.snapshots ${item.dataset}
    deps:
    - artifacts/check/code/snapshots.json
    - artifacts/check/datasets/${item.dataset}.json
    - artifacts/ingest/${item.dataset}
    params:
    - split
    outs:
    - artifacts/snapshots/${item.dataset}
  text:
    matrix:
      dataset: ${datasets}
    cmd: PYTHONPATH=../.. python -m stages.text ${item.dataset}
    deps:
    - artifacts/check/code/text.json
    - artifacts/check/needed/text.json
    - artifacts/ingest/${item.dataset}/documents.parquet
    params:
    - text
    outs:
    - artifacts/text/${item.dataset}.parquet
  node2vec:
    matrix:
      dataset: ${datasets}
    cmd: PYTHONPATH=../.. python -m stages.node2vec ${item.dataset}
    deps:
    - artifacts/check/code/node2vec.json
    - artifacts/check/needed/node2vec.json
    - artifacts/snapshots/${item.dataset}/folds
    params:
    - node2vec
    outs:
    - artifacts/node2vec/${item.dataset}
  plan:
    matrix:
      dataset: ${datasets}
    cmd: PYTHONPATH=../.. python -m stages.plan ${item.dataset}
    deps:
    - artifacts/check/code/plan.json
    - artifacts/check/models
    - artifacts/snapshots/${item.dataset}/folds
    - artifacts/text/${item.dataset}.parquet
    - artifacts/node2vec/${item.dataset}
    outs:
    - artifacts/plan/${item.dataset}
  train:
    matrix:
      dataset: ${datasets}
      model: ${models}
    cmd: PYTHONPATH=../.. python -m stages.train ${item.dataset} ${item.model}
    deps:
    - artifacts/check/code/train.json
    - artifacts/plan/${item.dataset}/${item.model}.json
    outs:
    - artifacts/train/${item.dataset}/${item.model}
    - artifacts/timings/${item.dataset}/${item.model}.json
  evaluate:
    matrix:
      dataset: ${datasets}
      model: ${models}
    cmd: PYTHONPATH=../.. python -m stages.evaluate ${item.dataset} ${item.model}
    deps:
    - artifacts/check/code/evaluate.json
    - artifacts/plan/${item.dataset}/${item.model}.json
    - artifacts/train/${item.dataset}/${item.model}
    - artifacts/snapshots/${item.dataset}/heldout
    params:
    - evaluate
    outs:
    - artifacts/evaluate/${item.dataset}/${item.model}
  train_sweep:
    matrix:
      sweep: ${sweeps}
    cmd: PYTHONPATH=../.. python -m stages.sweep ${item.sweep}
    deps:
    - artifacts/check/code/sweep.json
    - artifacts/check/sweeps/${item.sweep}.json
    - artifacts/check/datasets
    - artifacts/ingest
    params:
    - sweeps.${item.sweep}
    - split
    - node2vec
    - text
    - evaluate
    outs:
    - artifacts/sweeps/${item.sweep}.parquet
  report:
    cmd: PYTHONPATH=../.. python -m stages.report
    deps:
    - artifacts/check/code/report.json
    - artifacts/snapshots
    - artifacts/evaluate
    - artifacts/timings
    - artifacts/sweeps
    params:
    - datasets
    - models
    - evaluate
    outs:
    - reports/index.html
    - reports/results.csv
    - reports/tables
    metrics:
    - reports/metrics.json
    plots:
    - reports/plots
