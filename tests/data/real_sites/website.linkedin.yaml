start: ${REAL_PAGES}/linkedin_au_list.html
depth: 1
strip_params: [position, pageNum, refId, trackingId]
frontpage:
  items: li
  link: a[href*="/jobs/view/"]
  next: {offset: start}
  fields:
    title: .base-search-card__title
    company: .base-search-card__subtitle
    location: .job-search-card__location
    posted: time::attr(datetime)
linkpage:
  fields:
    title: h1.top-card-layout__title
    company: .topcard__org-name-link
    location: .topcard__flavor--bullet
    description: .description__text .show-more-less-html__markup
