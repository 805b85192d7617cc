# The API behind a Workday careers site. It gives at most 20 jobs at a time, and the total on the first page only.
system:
  example: acme.wd5.myworkdayjobs.com/External, or TENANT/SITE with base_url
  # `path` is where people find the board.
  name: '(?:(?=(?P<path>recruiting/.+/.+))recruiting/)?(?:(?P<tenant>[\w-]+)/)?(?P<board>[\w-]+)'
  addresses:
    - re: '[^/]+/wday/cxs/(?P<board>[\w-]+/[\w-]+)'
      base_url: "{origin}"
    # A locale may come first, as in /es/ or /zh-tw/.
    - re: '(?P<tenant>[\w-]+)\.wd\d+\.myworkdayjobs\.com/(?:[a-z]{2}(?:-[a-z]{2,4})?/(?!(?:job|details)/)(?=\w))?(?![a-z]{2}-[a-z]{2}/?(?:$|[?#]))(?P<board>[\w-]+)'
      board: "{tenant}/{board}"
      base_url: "{origin}"
      whole: true
    - re: 'wd\d+\.myworkdaysite\.com/(?:[a-z]{2}(?:-[a-z]{2,4})?/)?(?P<board>recruiting/[\w-]+/[\w-]+)'
      base_url: "{origin}"
      whole: true
start:
  url: "{base_url}/wday/cxs/{tenant}/{board}/jobs"
  json: {appliedFacets: {}, limit: 20, offset: 0, searchText: ""}
headers: {Accept: application/json}
depth: 2500
frontpage:
  items: json:jobPostings
  link: {select: "json:externalPath", format: "{base_url}/{path}{}"}
  fetch: {select: "json:externalPath", format: "{base_url}/wday/cxs/{tenant}/{board}{}"}
  next: {offset: offset}
  total: json:total
  split:
    cap: 2000 # at some tenants, whose total then says 2000
    facets: ["json:facets", "json:facets[].values[]"] # places are nested in a group
    name: json:facetParameter
    values: json:values
    value: json:id
    count: json:count
    into: appliedFacets
  fields:
    title: json:title
    location: json:locationsText
    posted: json:postedOn
linkpage:
  fields:
    title: json:jobPostingInfo.title
    company: [json:hiringOrganization.name, {const: "{tenant}"}]
    description: {select: "json:jobPostingInfo.jobDescription", html: true}
    location: {select: ["json:jobPostingInfo.location", "json:jobPostingInfo.additionalLocations"], join: "; "}
    # Each tenant has its own words for it.
    workplace_type: >-
      json:jobPostingInfo.remoteType.[(contains(['Remote', 'Fully Remote'], @) && 'remote')
      || (contains(@, 'Hybrid') && 'hybrid') || null]
    employment_type: json:jobPostingInfo.timeType
    posted: json:jobPostingInfo.startDate
    reference: json:jobPostingInfo.jobReqId
  expired:
    - json:jobPostingInfo.posted == `false`
    - {status: 403, select: "json:errorCode", re: "^S22$"}
