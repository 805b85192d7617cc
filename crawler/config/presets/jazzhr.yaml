# A JazzHR board, whose page lists every job. Its ads have JSON-LD.
system:
  example: acme, from acme.applytojob.com
  addresses:
    - 'SUBDOMAIN\.applytojob\.com'
base_url: https://{board}.applytojob.com
start: "{base_url}/apply"
frontpage:
  items: 'li.list-group-item:has(a[href*="/apply/"])'
  # Its own links may say http.
  link: {select: 'a[href*="/apply/"]', re: '/apply/(.+)', format: "{base_url}/apply/{}"}
  id: {re: '/apply/(\w+)'}
  fields:
    title: a[href*="/apply/"]
    location: .//i[contains(@class, "fa-map-marker")]/..
    category: .//i[contains(@class, "fa-sitemap")]/..
