# Its pay has a bare $, which the ad's country makes SGD.
start: http://127.0.0.41:${FRESHCRAWL_DEMO_PORT}/search

frontpage:
  items: article[data-job]
  link: h3 a::attr(href)
  next: nav a.more::attr(href)
  empty: .no-jobs
