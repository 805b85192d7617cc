# Greenhouse's Job Board API. One reply holds every job; `content` is HTML with its tags escaped.
base_url: https://boards-api.greenhouse.io
start: "{base_url}/v1/boards/{board}/jobs?content=true"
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
    category: json:departments[].name
    reference: json:requisition_id
    posted: [json:first_published, json:updated_at]
    valid_through: json:application_deadline
linkpage: false
