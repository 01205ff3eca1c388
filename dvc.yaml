# `check` validates params.yaml and writes each stage's resolved settings, and a hash of the code
# that it imports, under artifacts/check. The other stages depend on those files.
stages:
  check:
    cmd: python -m stages.check
    deps:
      - params.yaml
      - linkcast
      - stages
    outs:
      - artifacts/check: {cache: false}

  download:
    matrix: &datasets
      dataset: ${datasets}
    cmd: python -m stages.download ${item.dataset}
    deps:
      - artifacts/check/code/download.json
      - artifacts/check/datasets/${item.dataset}.json
    outs: # links to the dataset's files, so that editing any of them is noticed
      - artifacts/download/${item.dataset}: {cache: false}

  ingest:
    matrix: *datasets
    cmd: python -m stages.ingest ${item.dataset}
    deps:
      - artifacts/check/code/ingest.json
      - artifacts/check/datasets/${item.dataset}.json
      - artifacts/download/${item.dataset}
    params:
      - datasets.${item.dataset}
    outs:
      - artifacts/ingest/${item.dataset}

  snapshots:
    matrix: *datasets
    cmd: python -m stages.snapshots ${item.dataset}
    deps:
      - artifacts/check/code/snapshots.json
      - artifacts/check/datasets/${item.dataset}.json
      - artifacts/ingest/${item.dataset}
    params:
      - split
    outs:
      - artifacts/snapshots/${item.dataset}

  text:
    matrix: *datasets
    cmd: python -m stages.text ${item.dataset}
    deps:
      - artifacts/check/code/text.json
      - artifacts/check/needed/text.json
      - artifacts/ingest/${item.dataset}/documents.parquet
    params:
      - text
    outs:
      - artifacts/text/${item.dataset}.parquet

  node2vec:
    matrix: *datasets
    cmd: python -m stages.node2vec ${item.dataset}
    deps:
      - artifacts/check/code/node2vec.json
      - artifacts/check/needed/node2vec.json
      - artifacts/snapshots/${item.dataset}/folds
    params:
      - node2vec
    outs:
      - artifacts/node2vec/${item.dataset}

  plan:
    matrix: *datasets
    cmd: python -m stages.plan ${item.dataset}
    deps:
      - artifacts/check/code/plan.json
      - artifacts/check/models
      - artifacts/snapshots/${item.dataset}/folds
      - artifacts/text/${item.dataset}.parquet
      - artifacts/node2vec/${item.dataset}
    outs:
      - artifacts/plan/${item.dataset}

  train:
    matrix: &jobs
      dataset: ${datasets}
      model: ${models}
    cmd: python -m stages.train ${item.dataset} ${item.model}
    deps:
      - artifacts/check/code/train.json
      - artifacts/plan/${item.dataset}/${item.model}.json
    outs:
      - artifacts/train/${item.dataset}/${item.model}
      - artifacts/timings/${item.dataset}/${item.model}.json

  evaluate:
    matrix: *jobs
    cmd: python -m stages.evaluate ${item.dataset} ${item.model}
    deps:
      - artifacts/check/code/evaluate.json
      - artifacts/plan/${item.dataset}/${item.model}.json
      - artifacts/train/${item.dataset}/${item.model}
      - artifacts/snapshots/${item.dataset}/heldout
    params:
      - evaluate
    outs:
      - artifacts/evaluate/${item.dataset}/${item.model}

  choose:
    matrix: *datasets
    cmd: python -m stages.choose ${item.dataset}
    deps:
      - artifacts/check/code/choose.json
      - artifacts/plan/${item.dataset}
      - artifacts/train/${item.dataset}
    outs:
      - artifacts/choose/${item.dataset}.json

  predict:
    matrix: *datasets
    cmd: python -m stages.predict ${item.dataset}
    deps:
      - artifacts/check/code/predict.json
      - artifacts/check/datasets/${item.dataset}.json
      - artifacts/ingest/${item.dataset}
      - artifacts/choose/${item.dataset}.json
    params:
      - predict
    outs:
      - artifacts/predict/${item.dataset}
      - artifacts/examples/${item.dataset}.parquet
      - reports/predictions/${item.dataset}

  report:
    cmd: python -m stages.report
    deps:
      - artifacts/check/code/report.json
      - artifacts/snapshots
      - artifacts/evaluate
      - artifacts/timings
      - artifacts/examples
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
