# The DADSAT paper's experiments: `dvc repro pipelines/dadsat/dvc.yaml`.
format: 1

sizes:
  small: &small # docs/results.md reports this one
    datasets:
      enron: {source: datasets/enron.yaml}
      dblp: {source: datasets/dblp.yaml, venues: [conf/sigmod, conf/pods]}
      epinions: {source: datasets/epinions-trust.yaml, min_activity: 200}
    split: {protocol: both, seeds: [0], steps: 3}
    evaluate: {max_pairs: 300000}
    sweeps:
      text: &text {model: dadsat, vary: text, values: [true, false], datasets: [enron, dblp]}
      skip: &skip {model: dadsat, vary: skip, values: [0, 1, 2, 3], datasets: [enron]}
      fade: &fade {model: dadsat, vary: fade, values: [0.7, 1.0], datasets: [dblp]}
      size: &size {model: dadsat, vary: widths, values: [[256, 32], [256, 64], [256, 128], [256, 256]], datasets: [enron]}
  full: &full
    datasets:
      enron: {source: datasets/enron.yaml}
      dblp: {source: datasets/dblp.yaml}
      epinions: {source: datasets/epinions-trust.yaml}
      # Read Yelp's terms (docs/datasets.md). If you accept them, remove the next line's "#".
      # yelp: {source: datasets/yelp.yaml, accept_terms: true}
    split: {protocol: both, seeds: [0], steps: 10}
    evaluate: {max_pairs: 5000000}
    sweeps:
      text: {<<: *text}
      skip: {<<: *skip, datasets: &all [enron, dblp, epinions]}
      fade: {<<: *fade, datasets: *all}
      size: {<<: *size, datasets: *all}

<<: *small # or *full

node2vec: {}
text: {model: distilbert/distilbert-base-uncased, max_tokens: 128}

models:
  dadsat: {}
  deepwalk: {}
  node2vec: {}
  line: {}
  graphsage: {}
  gcn_ae: {}
  gat_ae: {}
  seal: {}
  lspe: {}
  dynamic_triad: {}
  dane: {}
  dysat: {}
  glodyne: {}
  dyng2g: {}
  ranker: {}
  recency: {}
  resource_allocation: {}
  edgebank: {}

compute: {device: auto, workers: auto}
