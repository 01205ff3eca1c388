description: Epinions users and the products that they reviewed, with reviews as text.
url: https://mcauleylab.ucsd.edu/public_datasets/data/epinions/epinions_data.tar.gz
format: epinions-reviews
licence: None known. Released by its authors for research.
citation: >-
  T. Zhao, J. McAuley and I. King. Leveraging Social Connections to Improve Personalized Ranking
  for Collaborative Filtering. CIKM 2014.
defaults: # 15 snapshots
  start: "2001-01-01"
  end: "2011-01-01"
  window: 8mo
