description: E-mail between Enron's employees, with the messages as text. A 443 MB download.
url: https://www.cs.cmu.edu/~enron/enron_mail_20150507.tar.gz
checksum: sha256:b3da1b3fe0369ec3140bb4fbce94702c33b7da810ec15d718b3fadf5cd748ca7
format: enron
licence: Public record, distributed by Carnegie Mellon University for research
citation: "B. Klimt and Y. Yang. The Enron Corpus: A New Dataset for Email Classification Research. ECML 2004."
defaults: # 12 snapshots. The corpus holds little before and after them.
  start: "1999-04-01"
  end: "2002-04-01"
  window: 3mo
