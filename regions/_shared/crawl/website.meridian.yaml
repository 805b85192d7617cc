# An employer that hires in many countries. Each region with `shared: true` takes the ads of its own.
start: http://127.0.0.51:${FRESHCRAWL_DEMO_PORT}/careers

frontpage:
  items: article[data-job]
  link: h3 a::attr(href)
  next: nav a.more::attr(href)
  empty: .no-jobs
  fields:
    location: .place              # so that a region downloads only its own ads
