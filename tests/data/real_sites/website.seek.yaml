start:
  - ${REAL_PAGES}/seek_list_2026.html
  - ${REAL_PAGES}/seek_list_2023_p1.html
  - ${REAL_PAGES}/seek_list_2023_p2.html
depth: 1
strip_params: [type, ref, origin]
frontpage:
  items: article[data-automation$=Job]
  link: a[data-automation=jobTitle]
  next: a[rel~=next]
  fields:
    title: a[data-automation=jobTitle]
    company: "[data-automation=jobCompany]"
    location: {select: "[data-automation=jobLocation]", join: ", "}
    salary: "[data-automation=jobSalary]"
    posted: "[data-automation=jobListingDate]"
linkpage:
  script: window.SEEK_REDUX_DATA
  expired: json:jobdetails.result.job.isExpired
  fields:
    title: "[data-automation=job-detail-title]"
    company: "[data-automation=advertiser-name]"
    location: "[data-automation=job-detail-location] a"
    description: "[data-automation=jobAdDetails]"
    valid_through: json:jobdetails.result.job.expiresAt.dateTimeUtc
