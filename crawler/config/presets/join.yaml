# A company's page on JOIN, which holds five jobs at a time in a script. Its ads have JSON-LD.
system:
  example: acme, from join.com/companies/acme
  addresses:
    - '(?:www\.)?join\.com/companies/BOARD'
base_url: https://join.com
start: "{base_url}/companies/{board}?page=1"
depth: 500
frontpage:
  script: __NEXT_DATA__
  items: json:props.pageProps.initialState.jobs.items
  id: json:id
  link: {select: "json:idParam", format: "{base_url}/companies/{board}/{}"}
  next: {page: page}
  total: json:props.pageProps.initialState.jobs.pagination.total
  fields:
    title: json:title
    location: {select: "json:city.[cityName, countryName]", join: ", "}
    workplace_type: json:(workplaceType == 'REMOTE' && 'remote') || (workplaceType == 'HYBRID' && 'hybrid') || null
    category: json:category.name
    posted: json:createdAt
