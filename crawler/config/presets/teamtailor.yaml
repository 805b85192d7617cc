# Teamtailor's JSON Feed, in which each item holds a JobPosting.
system:
  example: acme, from acme.teamtailor.com
  name: '(?P<board>[\w.:-]+)'
  addresses:
    - '(?!(?:www|app|api|scripts|support|integrations)\.)(?P<board>[\w-]+(?:\.na)?)\.teamtailor\.com'
  pages:
    - {re: 'teamtailor-cdn\.com', board: "{host}", base_url: "{origin}"}
base_url: https://{board}.teamtailor.com
start: "{base_url}/jobs.json"
max_size: 64MB
frontpage:
  items: json:items
  id: json:id
  link: json:url
  next: json:next_url
  fields:
    title: json:title
    company: json:_jobposting.hiringOrganization.name
    description: [{select: "json:content_html", html: true}, json:title]
    location: {select: "json:[_jobposting.jobLocation][].address.join(', ', [addressLocality, addressCountry][?@])", join: "; "}
    workplace_type: json:_jobposting.jobLocationType == 'TELECOMMUTE' && 'remote' || null
    employment_type: json:_jobposting.employmentType
    salary:
      select:
        - json:_jobposting.baseSalary.currency
        - json:_jobposting.baseSalary.value.minValue
        - json:_jobposting.baseSalary.value.maxValue
        - json:_jobposting.baseSalary.value.unitText
      format: "{} {} - {} per {}"
    posted: json:date_published
    valid_through: json:_jobposting.validThrough
    logo: json:_jobposting.hiringOrganization.logo
    reference: json:_jobposting.identifier.value
linkpage: false
