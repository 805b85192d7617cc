start: ${REAL_PAGES}/greenhouse_list.json
depth: 1
frontpage:
  items: json:jobs
  link: json:absolute_url
  total: json:meta.total
  fields:
    title: json:title
    company: json:company_name
    location: json:location.name
linkpage:
  fields:
    title: json:title
    company: json:company_name
    location: json:location.name
    description: {select: json:content, html: true}
