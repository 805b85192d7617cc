start: ${REAL_PAGES}/teamtailor_feed.json
depth: 1
frontpage:
  kind: feed
linkpage: false
