start: ${REAL_PAGES}/icims_list.html
depth: 1
frontpage:
  items: li.iCIMS_JobCardItem
  link: a.iCIMS_Anchor
  fields:
    title: h3
    location: .header.left span:not(.sr-only)
linkpage:
  expired: .iCIMS_ErrorMessage:contains("no longer open")
  fields:
    location: .iCIMS_JobContent .header.left span:not(.sr-only)
