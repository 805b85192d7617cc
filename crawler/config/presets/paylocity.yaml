# A Paylocity board, whose page holds every job in a script. Its ads have JSON-LD.
system:
  example: the GUID in recruiting.paylocity.com/Recruiting/Jobs/All/GUID
  name: '(?P<board>[\w-]+)'
  addresses:
    - 'recruiting\.paylocity\.com/recruiting/jobs/(?:All|List)/(?P<board>[0-9a-f-]{36})'
    - {re: '[^/]+/recruiting/jobs/All/(?P<board>[0-9a-f-]{36})', base_url: "{origin}"}
base_url: https://recruiting.paylocity.com
start: "{base_url}/Recruiting/Jobs/All/{board}"
frontpage:
  script: window.pageData
  items: json:Jobs
  id: json:JobId
  link: {select: "json:JobId", format: "{base_url}/Recruiting/Jobs/Details/{}"}
  fields:
    title: json:JobTitle
    location: ["json:JobLocation.join(', ', [City, State, Country][?@])", json:LocationName]
    workplace_type: json:IsRemote && 'remote' || null
    category: json:HiringDepartment
    posted: json:PublishedDate
