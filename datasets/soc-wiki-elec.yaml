description: Votes in Wikipedia's administrator elections. The file is directed, signed and dated.
url: https://nrvis.com/download/data/soc/soc-wiki-elec.zip
format: konect
# Of the links, not of the zip, whose readme.html changes.
links_checksum: sha256:bc765ca6848ffef2a732073f54d7490e58ab22ac7d20d929cd9cfc59537335f5
licence: CC BY-SA (Network Repository)
citation: >-
  R. A. Rossi and N. K. Ahmed. The Network Data Repository with Interactive Graph Analytics and
  Visualization. AAAI 2015.
