# SmartRecruiters' Posting API. It gives at most 100 jobs at a time.
system:
  example: Acme, from careers.smartrecruiters.com/Acme
  addresses:
    - '(?:(?:jobs|careers)\.smartrecruiters\.com|api\.smartrecruiters\.com/v1/companies)/BOARD'
    - {re: '[^/]+/v1/companies/BOARD/postings', base_url: "{origin}"}
  warning: >-
    the robots.txt of SmartRecruiters' API bars crawlers, and freshcrawl obeys it, so this site will get no ads.
    Crawl the employer's own careers page, or ask the employer for a feed.
base_url: https://api.smartrecruiters.com
start: "{base_url}/v1/companies/{board}/postings?limit=100&offset=0"
depth: 500
frontpage:
  items: json:content
  id: json:id
  link: {select: "json:id", format: "https://jobs.smartrecruiters.com/{board}/{}"}
  fetch: {select: "json:id", format: "{base_url}/v1/companies/{board}/postings/{}"}
  next: {offset: offset}
  total: json:totalFound
  fields:
    title: &title json:name
    company: &company json:company.name
    location: &location
      - json:location.fullLocation
      - {select: ["json:location.city", "json:location.region"], join: ", "}
    workplace_type: json:(location.remote && 'remote') || (location.hybrid && 'hybrid') || null
    category: json:function.label
    employment_type: json:typeOfEmployment.label
    reference: json:refNumber
    posted: json:releasedDate
linkpage:
  fields:
    title: *title
    company: *company
    location: *location
    description:
      select: json:jobAd.sections.[companyDescription, jobDescription, qualifications, additionalInformation][].text
      html: true
    salary:
      select: [json:compensation.currency, json:compensation.min, json:compensation.max, json:compensation.period]
      format: "{} {} - {} {}"
    apply_url: json:applyUrl
  expired: json:active == `false`
