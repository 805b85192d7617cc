start: ${REAL_PAGES}/zhaopin_list_rendered.html
depth: 1
frontpage:
  items: .presentation-item
  # The rows have no links, so each ad leads to a search for itself.
  link: {select: [.position, .company, .city], format: "/search?kw={}+{}+{}"}
  total: .total-wrapper .total
  fields:
    title: .position
    company: .company
    location: {select: .city, re: "城市: (.+)"}
    posted: {select: .time, re: "：(.+)"}
linkpage: false
