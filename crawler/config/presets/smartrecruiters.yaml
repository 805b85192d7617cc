# SmartRecruiters' Posting API. It gives at most 100 jobs at a time.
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
    apply_url: json:applyUrl
  expired: json:active == `false`
