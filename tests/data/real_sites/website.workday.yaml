start:
  - ${REAL_PAGES}/workday_list.json
  - ${REAL_PAGES}/workday_bega_list.json
depth: 1
frontpage:
  items: json:jobPostings
  link: json:externalPath
  next: {offset: offset}
  total: json:total
  fields:
    title: json:title
    location: json:locationsText
    posted: json:postedOn
linkpage:
  fields:
    title: json:jobPostingInfo.title
    company: json:hiringOrganization.name
    location: json:jobPostingInfo.location
    description: {select: json:jobPostingInfo.jobDescription, html: true}
