start: ${REAL_PAGES}/zhipin_list_rendered.html
depth: 1
strip_params: [lid, securityId]
frontpage:
  items: li.job-card-wrapper
  link: a.job-card-left
  fields:
    title: .job-name
    company: .company-name
    location: .job-area
    salary: .salary
