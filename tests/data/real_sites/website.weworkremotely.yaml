start: ${REAL_PAGES}/weworkremotely_feed.xml
depth: 1
frontpage:
  kind: feed
  fields:
    title: {select: title, re: ": (.+)"}
    company: {select: title, re: "^(.+?):"}
    location: region
    employment_type: type
linkpage: false
