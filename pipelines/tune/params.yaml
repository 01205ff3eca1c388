# Search params on validation links: `dvc repro pipelines/tune/dvc.yaml`.
format: 1

datasets: # every model in `search` is tuned on each
  synthetic: {source: datasets/synthetic-coauthors.yaml}

split: {protocol: strict, seeds: [0, 1, 2], steps: 3}
node2vec: {dim: 128, walks: 10, length: 40, window: 5}
text: {model: distilbert/distilbert-base-uncased, max_tokens: 128}
evaluate: {}

models: # where each search starts
  dagrl: {}
  dadsat: {}

tune:
  metric: auc # or mrr
  trials: 15 # raise it later, and the search goes on from where it was
  minutes: 30 # for each dataset and model
  search: # a list of choices, or a range
    dagrl:
      lr: {low: 0.001, high: 0.03, log: true}
      dropout: {low: 0.0, high: 0.7}
      width: [32, 64, 128]
      layers: {low: 1, high: 2}
    dadsat:
      lr: {low: 0.0001, high: 0.01, log: true}
      negative_weight: {low: 0.03, high: 1.0, log: true}
      skip: [1, 2, 3]
      fade: {low: 0.5, high: 1.0}

compute: {device: auto, workers: auto}
