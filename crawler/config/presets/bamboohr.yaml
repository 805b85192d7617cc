# The API behind a BambooHR careers page. One reply lists every job. It names no company.
system:
  example: acme, from acme.bamboohr.com
  addresses:
    - 'SUBDOMAIN\.bamboohr\.com(?:/(?:careers|jobs|js/(?:embed|jobs))|/?$)'
base_url: https://{board}.bamboohr.com
start: "{base_url}/careers/list"
headers: {Accept: application/json}
frontpage:
  items: json:result
  id: json:id
  link: {select: "json:id", format: "{base_url}/careers/{}"}
  fetch: {select: "json:id", format: "{base_url}/careers/{}/detail"}
  total: json:meta.totalCount
  fields:
    title: json:jobOpeningName
    company: {const: "{board}"}
    location: &location
      - {select: "json:(result.jobOpening || @).location.[city, state, addressCountry]", join: ", "}
      - {select: "json:(result.jobOpening || @).atsLocation.[city, state, province, country]", join: ", "}
    workplace_type: json:((isRemote || locationType == '1') && 'remote') || (locationType == '2' && 'hybrid') || null
    category: json:departmentLabel
    employment_type: json:employmentStatusLabel
linkpage:
  fields:
    title: json:result.jobOpening.jobOpeningName
    description: {select: "json:result.jobOpening.description", html: true}
    location: *location
    salary: json:result.jobOpening.compensation
    posted: json:result.jobOpening.datePosted
  expired: json:contains(['Filled', 'Canceled', 'Closed'], result.jobOpening.jobOpeningStatus)
