# Greenhouse's Job Board API. One reply holds every job; `content` is HTML with its tags escaped.
system:
  example: acme, from job-boards.greenhouse.io/acme
  addresses:
    - '(?:job-)?boards(?:\.eu)?\.greenhouse\.io/(?:embed/[\w/]+\?(?:[^#]*&)?for=|(?!embed\b))BOARD'
    - '[\w.-]+\.greenhouse\.io/v1/boards/BOARD'
    - {re: '[^/]+/v1/boards/BOARD/jobs', base_url: "{origin}"}
base_url: https://boards-api.greenhouse.io
start: "{base_url}/v1/boards/{board}/jobs?content=true&pay_transparency=true"
max_size: 64MB
frontpage:
  items: json:jobs
  id: json:id
  link: json:absolute_url
  total: json:meta.total
  fields:
    title: json:title
    company: [json:company_name, {const: "{board}"}]
    # A post may have no text, and is a job all the same.
    description: [{select: "json:content", html: true}, json:title]
    location: json:location.name
    salary:
      # In cents.
      - select: &pay json:pay_input_ranges[0].join(' ', [currency_type, to_string(min_cents), to_string(max_cents)])
        re: '^(\w+) (\d+)00 (\d+)00$'
        format: "{} {} - {}"
      - {select: *pay, re: '^(\w+) (\d+)(\d\d) (\d+)(\d\d)$', format: "{} {}.{} - {}.{}"}
    category: json:departments[].name
    reference: json:requisition_id
    posted: [json:first_published, json:updated_at]
    valid_through: json:application_deadline
linkpage: false
