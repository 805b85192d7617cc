# Recruitee's Careers Site API. One reply holds every job.
system:
  example: acme, from acme.recruitee.com
  addresses:
    - 'SUBDOMAIN\.recruitee\.com'
  pages:
    - {re: 'careers\.recruiteecdn\.com', board: "{host}", base_url: "{origin}"}
  name: '(?P<board>[\w.:-]+)'
base_url: https://{board}.recruitee.com
start: "{base_url}/api/offers"
max_size: 64MB
frontpage:
  items: json:offers
  id: json:id
  link: json:careers_url
  fields:
    title: json:title
    company: json:company_name
    description: [{select: "json:[description, requirements]", html: true}, json:title]
    location: [{select: "json:locations[].join(', ', [city, country][?@])", join: "; "}, json:location]
    workplace_type: json:(remote && 'remote') || (hybrid && 'hybrid') || null
    category: json:department
    employment_type:
      - {select: "json:employment_type_code", re: "^(full|part)time", format: "{}-time"}
      - json:employment_type_code
    salary:
      select: [json:salary.currency, json:salary.min, json:salary.max, json:salary.period]
      format: "{} {} - {} per {}"
    posted: json:published_at
    valid_through: json:close_at
    apply_url: json:careers_apply_url
linkpage: false
