start: ${REAL_PAGES}/ashby_list.json
depth: 1
frontpage:
  items: json:jobs
  link: json:jobUrl
  fields:
    title: json:title
    location: json:location
    salary: json:compensation.scrapeableCompensationSalarySummary
    description: {select: json:descriptionHtml, html: true}
linkpage: false
