# Lever's Postings API. With no `limit`, one reply holds every job. It names no company.
base_url: https://api.lever.co
start: "{base_url}/v0/postings/{board}?mode=json"
max_size: 64MB
frontpage:
  items: json:@
  id: json:id
  link: json:hostedUrl
  fields:
    title: json:text
    company: {const: "{board}"}
    description:
      - {select: ["json:description || descriptionPlain", "json:lists[].[text, content]", "json:additional"], join: "\n", html: true}
      - json:text
    location: json:categories.location
    category: [json:categories.team, json:categories.department]
    employment_type: json:categories.commitment
    apply_url: json:applyUrl
    posted: json:createdAt
    salary:
      # The interval is written as per-year-salary or per-hour-wage.
      - select: [json:salaryRange.currency, json:salaryRange.min, json:salaryRange.max, json:salaryRange.interval]
        re: '^per-(\w+)|^([^-]+)$'
        format: "{} {} - {} per {}"
      - json:salaryDescriptionPlain
linkpage: false
