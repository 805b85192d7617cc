# The API behind an Eightfold careers site. It gives 10 jobs at a time, and names no company.
system:
  example: acme.eightfold.ai/careers?domain=acme.com, or the domain with base_url
  name: '(?P<board>[\w.-]+)'
  addresses:
    - {re: '[\w-]+\.eightfold\.ai/[^#]*[?&]domain=BOARD', base_url: "{origin}"}
    - {re: '[^/]+/api/pcsx/[^#]*[?&]domain=BOARD', base_url: "{origin}"}
  pages:
    - {re: '_EF_GROUP_ID\s*=\s*"BOARD"', base_url: "{origin}"}
start: "{base_url}/api/pcsx/search?domain={board}&query=&location=&sort_by=timestamp&start=0"
depth: 1000
frontpage:
  items: json:data.positions
  id: json:id
  link: {select: "json:id", format: "{base_url}/careers/job/{}"}
  fetch: {select: "json:id", format: "{base_url}/api/pcsx/position_details?position_id={}&domain={board}&hl=en"}
  next: {offset: start}
  total: json:data.count
  fields:
    title: json:name
    location: {select: "json:locations", join: "; "}
    workplace_type: {select: "json:workLocationOption", re: "^(?:remote|hybrid)"}
    category: json:department
    posted: json:postedTs
    reference: json:displayJobId
linkpage:
  fields:
    title: json:data.name
    description: {select: "json:data.jobDescription", html: true}
    apply_url: json:data.positionUserActions.applyAction.applyUrl
