start: ${REAL_PAGES}/indeed_list_graphql.json
depth: 1
frontpage:
  items: json:data.jobSearch.results[].job
  link: {select: json:key, format: "/viewjob?jk={}"}
  next: {cursor: cursor, from: json:data.jobSearch.pageInfo.nextCursor}
  fields:
    title: json:title
    company: json:employer.name
    location: json:location.formatted.long
    posted: json:datePublished
linkpage:
  fields:
    location: "#jobLocationText"
