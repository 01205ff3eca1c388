description: Hyperlinks between political blogs.
url: https://nrvis.com/download/data/web/web-polblogs.zip
format: mtx
# Of the links, not of the zip, whose readme.html changes.
links_checksum: sha256:a5d0ba980e978f278d3ca8d4aaf951eebe2bad5872affb0755f2b4202c67b54e
licence: CC BY-SA (Network Repository)
citation: >-
  R. A. Rossi and N. K. Ahmed. The Network Data Repository with Interactive Graph Analytics and
  Visualization. AAAI 2015.
