# Edit, then `dvc repro`: only what changed runs again. docs/pipeline.md lists every key.
format: 1

datasets: # every entry runs
  lesmis: {source: datasets/les-miserables.yaml}
  synthetic: {source: datasets/synthetic-coauthors.yaml}
  # hamsterster: {source: datasets/soc-hamsterster.yaml}
  # mail: {source: /data/mail.csv, time: sent, text: subject, window: 3mo}

split:
  protocol: strict # or paper, which lets test links in as the papers do; or both
  seeds: [0, 1, 2]
  test: 0.3 # static data: the share of links held out
  validation: 0.1 # static data: the share of the rest that validates
  steps: 3 # temporal data: forecast the last three snapshots

node2vec: {dim: 128, walks: 10, length: 40, window: 5, p: 1.0, q: 1.0}

text: {model: distilbert/distilbert-base-uncased, max_tokens: 128}

models: # delete a line to switch a model off; docs/models.md lists them all
  dagrl: {lr: 0.01, epochs: 200, width: 64, views: both}
  dadsat: {lr: 0.001, epochs: 200, skip: 3, text: true}
  ranker: {}
  resource_allocation: {}
  edgebank: {}

evaluate:
  max_pairs: 5000000 # ranking samples its queries beyond this many scored pairs per fold
  hits: [1, 10, 50]

predict: {top: 10}

compute: {device: auto, workers: auto} # changing these reruns nothing
