description: Friendships between users of hamsterster.com.
url: https://nrvis.com/download/data/soc/soc-hamsterster.zip
format: konect
# Of the links, not of the zip, whose readme.html changes.
links_checksum: sha256:ec203252934a0f644b106d536e9e170c81d4f30b3db2a4f815da0ef7f8d91e0e
licence: CC BY-SA (Network Repository)
citation: >-
  R. A. Rossi and N. K. Ahmed. The Network Data Repository with Interactive Graph Analytics and
  Visualization. AAAI 2015.
