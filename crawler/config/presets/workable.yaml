# The API behind apply.workable.com. It gives 10 jobs at a time, and names no company.
system:
  example: acme, from apply.workable.com/acme
  addresses:
    - 'apply\.workable\.com/(?!api/|j/)BOARD'
    - '[\w.-]+\.workable\.com/api/v\d/(?:widget/)?accounts/BOARD'
    - {re: '[^/]+/api/v\d/(?:widget/)?accounts/BOARD', base_url: "{origin}"}
base_url: https://apply.workable.com
start:
  url: "{base_url}/api/v3/accounts/{board}/jobs"
  json: {query: ""}
depth: 500
frontpage:
  items: json:results
  id: json:shortcode
  link: {select: "json:shortcode", format: "{base_url}/{board}/j/{}/"}
  fetch: {select: "json:shortcode", format: "{base_url}/api/v2/accounts/{board}/jobs/{}"}
  next: {cursor: token, from: "json:nextPage"}
  total: json:total
  fields:
    title: json:title
    company: {const: "{board}"}
    location:
      - {select: "json:locations[?!hidden].join(', ', [city, country][?@])", join: "; "}
      - json:location.display
      - {select: ["json:location.city", "json:location.country"], join: ", "}
    workplace_type: json:((remote || workplace == 'remote') && 'remote') || (workplace == 'hybrid' && 'hybrid') || null
    category: json:department
    employment_type:
      - {select: "json:type", re: "^(full|part)$", format: "{}-time"}
      - json:type
    reference: json:code
    posted: json:published
linkpage:
  fields:
    title: json:title
    salary:
      select: [json:salary_currency_iso_code, json:salary_from, json:salary_to, json:salary_frequency]
      format: "{} {} - {} per {}"
    description: {select: "json:[description, requirements, benefits]", html: true}
