# Lever's Postings API. With no `limit`, one reply holds every job. It names no company.
system:
  example: acme, from jobs.lever.co/acme
  addresses:
    - '(?:jobs\.lever\.co|api\.lever\.co/v0/postings)/BOARD'
    - {re: '(?:jobs\.eu\.lever\.co|api\.eu\.lever\.co/v0/postings)/BOARD', base_url: "https://api.eu.lever.co"}
    - {re: '[^/]+/v0/postings/BOARD', base_url: "{origin}"}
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
    location: [{select: "json:categories.allLocations", join: "; "}, json:categories.location]
    workplace_type: {select: "json:workplaceType", re: "^(?:remote|hybrid)$"}
    category: [json:categories.team, json:categories.department]
    employment_type: json:categories.commitment
    apply_url: json:applyUrl
    posted: json:createdAt
    salary:
      # The interval is written as per-year-salary or per-hour-wage.
      - select: [json:salaryRange.currency, json:salaryRange.min, json:salaryRange.max, json:salaryRange.interval]
        re: '^per-(\w+)|^([^-]+)$'
        format: "{} {} - {} per {}"
      - select: >-
          json:salaryRange.[interval == 'bi-week-salary'
          && join(' ', [currency, to_string(min), '-', to_string(max)]) || null]
        format: "{} per fortnight"
      - select: >-
          json:salaryRange.[interval == 'semi-month-salary'
          && join(' ', [currency, to_string(sum([min, min])), '-', to_string(sum([max, max]))]) || null]
        format: "{} per month"
      - json:salaryDescriptionPlain
linkpage: false
