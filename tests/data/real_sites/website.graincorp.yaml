# The start page is the careers site's home, which lists no jobs and does not claim to.
start: ${REAL_PAGES}/successfactors_graincorp_list.html
depth: 1
frontpage:
  items: tr.data-row
  link: a.jobTitle-link
  fields:
    title: a.jobTitle-link
