start: ${REAL_PAGES}/smartrecruiters_list.json
depth: 1
frontpage:
  items: json:content
  link: json:ref
  next: {offset: offset}
  total: json:totalFound
  fields:
    title: json:name
    company: json:company.name
    location: json:location.fullLocation
linkpage:
  fields:
    title: json:name
    company: json:company.name
    location: json:location.fullLocation
    description: {select: json:jobAd.sections.*.text, html: true}
