# The API behind a Workday careers site. It gives at most 20 jobs at a time, and the total on the first page only.
start:
  url: "{base_url}/wday/cxs/{tenant}/{board}/jobs"
  json: {appliedFacets: {}, limit: 20, offset: 0, searchText: ""}
headers: {Accept: application/json}
depth: 2500
frontpage:
  items: json:jobPostings
  link: {select: "json:externalPath", format: "{base_url}/{board}{}"}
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
    location: json:jobPostingInfo.location
    employment_type: json:jobPostingInfo.timeType
    posted: json:jobPostingInfo.startDate
    reference: json:jobPostingInfo.jobReqId
  expired:
    - json:jobPostingInfo.posted == `false`
    - {status: 403, select: "json:errorCode", re: "^S22$"}
