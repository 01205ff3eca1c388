# The DAGRL paper's experiments: `dvc repro pipelines/dagrl/dvc.yaml`.
format: 1

sizes:
  small: &small # docs/results.md reports this one
    split: {protocol: both, seeds: [0, 1, 2]}
    evaluate: {max_pairs: 1000000}
    sweeps:
      views: &views {model: dagrl, vary: views, values: [local, global, both], datasets: [polblogs, hamsterster]}
      epochs: &epochs {model: dagrl, vary: epochs, values: [50, 100, 150, 200, 250, 300], fixed: {patience: 300}, datasets: [polblogs]}
      test_share: &share {model: dagrl, vary: split.test, values: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], datasets: [polblogs]}
      width: &width {model: dagrl, vary: width, values: [16, 32, 64, 128, 256], datasets: [polblogs]}
      gin_layers: &depth {model: dagrl, vary: gin_layers, values: [1, 2, 3, 4, 5], datasets: [polblogs]}
      heads: &heads {model: dagrl, vary: heads, values: [1, 2, 4, 8, 16], datasets: [polblogs]}
  full: &full
    split: {protocol: both, seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
    evaluate: {max_pairs: 5000000}
    sweeps:
      views: {<<: *views, datasets: &all [polblogs, hamsterster, advogato, wiki-elec]}
      epochs: {<<: *epochs, datasets: *all}
      test_share: {<<: *share, datasets: *all}
      width: {<<: *width, datasets: *all}
      gin_layers: {<<: *depth, datasets: *all}
      heads: {<<: *heads, datasets: *all}

<<: *small # or *full

datasets:
  polblogs: {source: datasets/web-polblogs.yaml}
  hamsterster: {source: datasets/soc-hamsterster.yaml}
  advogato: {source: datasets/soc-advogato.yaml, directed: true}
  wiki-elec: {source: datasets/soc-wiki-elec.yaml, directed: true}

node2vec: {dim: 128, walks: 10, length: 40, window: 5} # `paper` takes 5 walks of 5, 5 passes
text: {}

models:
  dagrl: {}
  gcn: {}
  graphsage: {objective: links}
  gat: {}
  gatv2: {}
  gin: {}
  dagnn: {}
  ranker: {positives: 15000} # fewer training links than its default, to save time
  resource_allocation: {}
  katz: {}

compute: {device: auto, workers: auto}
