start: ${REAL_PAGES}/successfactors_list.html
depth: 1
frontpage:
  items: tr.data-row
  link: a.jobTitle-link
  next: {offset: startrow}
  total: .paginationLabel
  fields:
    title: a.jobTitle-link
    location: span.jobLocation
linkpage:
  expired: a[role=menuitem][href*="/errorpage/"]
  fields:
    location: .jobGeoLocation
