# No list of this board was saved, so its one ad is the seed of a link crawl.
start: ${REAL_PAGES}/ultipro_detail.html
depth: 1
linkpage:
  script: new US.Opportunity.CandidateOpportunityDetail
  fields:
    title: json:Title
    company: {const: TechnoServe}
    location: json:Locations[].LocalizedDescription
    posted: json:PostedDate
    description: {select: json:Description, html: true}
