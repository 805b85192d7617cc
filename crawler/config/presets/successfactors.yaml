# A SuccessFactors career site, which is on the employer's own host. Its ads have microdata.
system:
  example: jobs.acme.com
  name: '(?P<board>[\w.:-]+)'
  addresses:
    - {re: '[\w-]+\.jobs2web\.com', board: "{host}"}
    - {re: '[^/]+/sitemal\.xml', board: "{host}", base_url: "{origin}"}
  pages:
    - {re: 'j2w\.init|rmkcdn\.successfactors\.com', board: "{host}", base_url: "{origin}"}
base_url: https://{board}
start: "{base_url}/search/?q=&sortColumn=referencedate&sortDirection=desc&startrow=0"
depth: 500
frontpage:
  items: [tr.data-row, li.job-tile]
  link: a.jobTitle-link
  id: {re: '/(\d+)/?(?:\?|$)'}
  next: {offset: startrow}
  total: span.paginationLabel
  empty: "#noresults"
  fields:
    title: a.jobTitle-link
