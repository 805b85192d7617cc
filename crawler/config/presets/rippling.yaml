# Rippling's job board API. One reply lists every job, with a row for each of its places.
system:
  example: acme, from ats.rippling.com/acme/jobs
  addresses:
    - 'ats\.rippling\.com/(?:embed/|[a-z]{2}-[a-z]{2}/)?(?!api/)BOARD'
    - 'api\.rippling\.com/platform/api/ats/v1/board/BOARD'
    - {re: '[^/]+/platform/api/ats/v1/board/BOARD', base_url: "{origin}"}
base_url: https://api.rippling.com
start: "{base_url}/platform/api/ats/v1/board/{board}/jobs"
frontpage:
  items: json:@
  id: json:uuid
  link: json:url
  fetch: {select: "json:uuid", format: "{base_url}/platform/api/ats/v1/board/{board}/jobs/{}"}
  fields:
    title: json:name
    category: json:department.label
linkpage:
  fields:
    title: json:name
    company: json:companyName
    description: {select: "json:description.[company, role]", html: true}
    location: {select: "json:workLocations", join: "; "}
    employment_type: json:employmentType.id
    salary:
      select:
        - json:payRangeDetails[0].currency
        - json:payRangeDetails[0].rangeStart
        - json:payRangeDetails[0].rangeEnd
        - json:payRangeDetails[0].frequency
      format: "{} {} - {} per {}"
    posted: json:createdOn
