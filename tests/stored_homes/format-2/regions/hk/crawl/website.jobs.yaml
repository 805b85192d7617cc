frontpage:
  empty: .no-jobs
  fields:
    posted: span.date
    title: a.title
  items: li.job
  link: a.title::attr(href)
  next: a[rel=next]::attr(href)
linkpage:
  expired: .job-closed
  fields:
    category: .category
    company: .company
    description: '#body'
    employment_type: .employment_type
    location: .location
    posted: .posted
    salary: .salary
    title: h1
    valid_through: .valid_through
start: http://127.0.0.1:42389/jobs
