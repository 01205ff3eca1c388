description: Who trusts whom on Epinions, in 11 yearly periods, without text.
# A public copy: the publisher's own server is reported to be down.
url: https://raw.githubusercontent.com/vinhqdang/trust_predict_ciao_epinions/cda9a716c5478c66f9660cdb39a04a0f0b5de869/code/epinion_trust_with_timestamp.mat
checksum: sha256:ec7f46784b8f03fa3c1cadea85e0f3991af5aec8629e7124fdd03dfedd5f6ace
format: epinions-trust
licence: None known. Released by its authors for research.
citation: "J. Tang, H. Gao, H. Liu and A. Das Sarma. eTrust: Understanding Trust Evolution in an Online World. KDD 2012."
defaults: # 11 snapshots. The first is a backlog that holds half of the links.
  start: 1
  end: 12
  window: 1
  directed: true
