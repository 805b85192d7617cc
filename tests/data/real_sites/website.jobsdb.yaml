start: ${REAL_PAGES}/jobsdb_hk_list_2023.html
depth: 1
strip_params: [token, sectionRank, jobId]
frontpage:
  items: article[data-automation^=job-card-]
  link: h1 a
  next: //a[normalize-space()="Next"]
  fields:
    title: h1
    company: "[data-automation=jobCardCompanyLink]"
    location: "[data-automation=jobCardLocationLink]"
    posted: time::attr(datetime)
linkpage:
  fields:
    title: "[data-automation=detailsTitle] h1"
    company: "[data-automation=detailsTitle] span"
    location: //*[@data-automation="detailsTitle"]/following::span[normalize-space()][1]
    posted: {select: span, re: "^Posted on (.+)"}
    description: "[data-automation=jobDescription]"
