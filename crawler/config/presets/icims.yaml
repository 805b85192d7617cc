# An iCIMS portal, as the frame that holds its content. Its ads have JSON-LD.
system:
  example: careers-acme, from careers-acme.icims.com
  addresses:
    - 'SUBDOMAIN\.icims\.com(?:/jobs\b|/?(?:\?|$))'
base_url: https://{board}.icims.com
start: "{base_url}/jobs/search?ss=1&in_iframe=1&pr=0"
depth: 500
frontpage:
  items: [li.iCIMS_JobCardItem, ".iCIMS_JobsTable > .row"]
  link: {select: 'a[href*="/jobs/"]', re: '^[^?]+'}
  fetch: {select: 'a[href*="/jobs/"]', re: '^[^?]+', format: "{}?in_iframe=1"}
  id: {re: '/jobs/(\d+)/'}
  next: {page: pr}
  fields:
    title: [.title h3, .title h2]
