description: Users and the businesses that they reviewed, with reviews as text. A 4.35 GB download.
url: https://business.yelp.com/external-assets/files/Yelp-JSON.zip
format: yelp
terms: academic use only, and no passing it on. Yelp's Dataset Terms of Use have the full text.
licence: Yelp Dataset Terms of Use
citation: Yelp. Yelp Open Dataset.
defaults: # 12 snapshots
  start: "2009-01-01"
  end: "2016-01-01"
  window: 7mo
  min_activity: 10
