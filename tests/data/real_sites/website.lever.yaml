start: ${REAL_PAGES}/lever_list.json
depth: 1
frontpage:
  items: json:@
  link: json:hostedUrl
  fields:
    title: json:text
    location: json:categories.location
    posted: json:createdAt
linkpage:
  fields:
    title: json:text
    location: json:categories.location
    description: {select: [json:description, "json:lists[].[text, content]", json:additional], join: "\n", html: true}
