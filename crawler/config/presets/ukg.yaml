# The API behind a UKG Pro (UltiPro) job board. An ad's page holds it in a script. It names no company.
system:
  example: recruiting.ultipro.com/ACM1000/JobBoard/GUID
  name: '(?P<tenant>\w+)/(?:JobBoard/)?(?P<board>[\w-]+)'
  addresses:
    - re: '[\w.-]+\.(?:ultipro\.(?:com|ca)|ukg\.net)/(?P<board>\w+/JobBoard/[\w-]+)'
      base_url: "{origin}"
      whole: true
    - {re: '[^/]+/(?P<board>\w+/JobBoard/[0-9a-f-]{36})', base_url: "{origin}"}
start:
  url: "{base_url}/{tenant}/JobBoard/{board}/JobBoardView/LoadSearchResults"
  json:
    opportunitySearch:
      Top: 50
      Skip: 0
      QueryString: ""
      OrderBy: [{Value: postedDateDesc, PropertyName: PostedDate, Ascending: false}]
      Filters: []
depth: 500
frontpage:
  items: json:opportunities
  id: json:Id
  link: {select: "json:Id", format: "{base_url}/{tenant}/JobBoard/{board}/OpportunityDetail?opportunityId={}"}
  next: {offset: Skip}
  total: json:totalCount
  fields:
    title: json:Title
    location: &location
      - {select: "json:Locations[].Address.join(', ', [City, State.Name, Country.Name][?@])", join: "; "}
      - {select: "json:Locations[].LocalizedDescription", join: "; "}
    category: json:JobCategoryName
    employment_type: json:(FullTime && 'Full time') || (FullTime == `false` && 'Part time') || null
    posted: json:PostedDate
    reference: json:RequisitionNumber
linkpage:
  script: CandidateOpportunityDetail
  fields:
    title: json:Title
    description: {select: "json:Description", html: true}
    location: *location
    salary:
      select: [json:PayRangeVisible && PayRangeCurrencyCode || null, json:PayRange.PayRangeMinimum, json:PayRange.PayRangeMaximum]
      format: "{} {} - {}"
  expired: json:OpportunityIsClosed
