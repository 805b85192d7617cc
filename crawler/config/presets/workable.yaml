# The API behind apply.workable.com. It gives 10 jobs at a time, and names no company.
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
      - json:location.display
      - {select: ["json:location.city", "json:location.country"], join: ", "}
    category: json:department
    employment_type:
      - {select: "json:type", re: "^(full|part)$", format: "{}-time"}
      - json:type
    reference: json:code
    posted: json:published
linkpage:
  fields:
    title: json:title
    description: {select: "json:[description, requirements, benefits]", html: true}
