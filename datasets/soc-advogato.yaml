description: Trust certificates between Advogato users. The file is directed and weighted.
url: https://nrvis.com/download/data/soc/soc-advogato.zip
format: konect
# Of the links, not of the zip, whose readme.html changes.
links_checksum: sha256:b4486d879570c59f79e7f1eff3e673fed66c8ca2764250eaa49b97e63702d932
licence: CC BY-SA (Network Repository)
citation: >-
  R. A. Rossi and N. K. Ahmed. The Network Data Repository with Interactive Graph Analytics and
  Visualization. AAAI 2015.
