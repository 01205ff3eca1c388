description: Co-authorship in computer science, with paper titles as text. A 1.1 GB download.
url: https://drops.dagstuhl.de/storage/artifacts/dblp/xml/2026/dblp-2026-10-03.xml.gz
checksum: md5:cbd329100ea1bbb2873fa2f6d414ea00
format: dblp
licence: CC0 1.0
citation: The dblp team. dblp computer science bibliography, snapshot of 3 October 2026.
defaults: # 14 snapshots, 1960 to 2015. `venues: []` keeps all of dblp.
  start: 1960
  end: 2016
  window: 4y
  venues: [conf/sigmod, conf/vldb, conf/pods, journals/pvldb]
