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
  train_tune:
    matrix:
      dataset: ${datasets}
      model: ${tune.search}
    cmd: PYTHONPATH=../.. python -m stages.tune ${item.dataset} ${item.model}
    deps:
    - artifacts/check/code/tune.json
    - artifacts/check/models/${item.model}.json
    - artifacts/check/datasets/${item.dataset}.json
    - artifacts/ingest/${item.dataset}
    params:
    - tune
    - split
    - node2vec
    - text
    - evaluate
    outs:
    - reports/${item.dataset}/${item.model}
