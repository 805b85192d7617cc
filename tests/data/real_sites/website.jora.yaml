start: ${REAL_PAGES}/jora_list.html
depth: 1
frontpage:
  items: .job-card
  link: a.job-link
  id: {re: "-([0-9a-f]{32})"}
  next: a.next-page-button
  fields:
    title: a.job-link
    company: .job-company
    location: .job-location
    posted: .job-listed-date
