frontpage:
  empty: json:notice
  fields:
    company: json:employer.name
    description:
      html: true
      select: json:html
    location: json:location
    posted: json:posted
    salary: json:salary
    title: json:title
  items: json:results
  link: json:url
  next:
    offset: offset
  total: json:total
linkpage: false
start: http://127.0.0.1:36187/api/jobs?offset=0
