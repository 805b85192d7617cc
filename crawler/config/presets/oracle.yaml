# The API behind Oracle Recruiting's Candidate Experience sites. It names no company.
system:
  example: the site's number, CX_1, with base_url
  name: '(?P<board>[\w-]+)'
  addresses:
    - {re: '[^/]+/hcmUI/CandidateExperience/[\w-]+/sites/(?P<board>CX(?:_\d+)?)(?![\w-])', base_url: "{origin}"}
    - {re: '[^/]+/hcmRestApi/.*siteNumber(?:=|%3D)(?P<board>[\w-]+)', base_url: "{origin}"}
  pages:
    - re: 'data-apibaseurl="(?P<api>https?://[\w.:-]+?)(?::443)?"[^>]{0,300}data-sitenumber="(?P<board>[\w-]+)"'
      base_url: "{api}"
start: "{base_url}/hcmRestApi/resources/latest/recruitingCEJobRequisitions?onlyData=true&expand=requisitionList.secondaryLocations&finder=findReqs;siteNumber={board},limit=100,offset=0,sortBy=POSTING_DATES_DESC"
depth: 500
frontpage:
  items: json:items[0].requisitionList
  id: json:Id
  link: {select: "json:Id", format: "{base_url}/hcmUI/CandidateExperience/en/sites/{board}/job/{}"}
  fetch:
    select: json:Id
    format: "{base_url}/hcmRestApi/resources/latest/recruitingCEJobRequisitionDetails?expand=all&onlyData=true&finder=ById;Id=%22{}%22,siteNumber={board}"
  next: {offset: offset}
  total: json:items[0].TotalJobsCount
  fields:
    title: json:Title
    location: {select: ["json:PrimaryLocation", "json:secondaryLocations[].Name"], join: "; "}
    workplace_type: json:(WorkplaceTypeCode == 'ORA_REMOTE' && 'remote') || (WorkplaceTypeCode == 'ORA_HYBRID' && 'hybrid') || null
    posted: json:PostedDate
    reference: json:Id
linkpage:
  fields:
    title: json:items[0].Title
    description:
      - select: json:items[0].[ExternalDescriptionStr, ExternalResponsibilitiesStr, ExternalQualificationsStr, CorporateDescriptionStr]
        html: true
      - json:items[0].Title
    category: json:items[0].Category
    employment_type: json:items[0].JobSchedule
    posted: json:items[0].ExternalPostedStartDate
    valid_through: json:items[0].ExternalPostedEndDate
  expired: json:items == `[]`
