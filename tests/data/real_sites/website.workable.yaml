start:
  - ${REAL_PAGES}/workable_list_p1.json
  - ${REAL_PAGES}/workable_list_p2.json
depth: 1
frontpage:
  items: json:results
  link: {select: json:shortcode, format: "/j/{}"}
  next: {cursor: token, from: json:nextPage}
  total: json:total
  fields:
    title: json:title
    location: json:location.display
    posted: json:published
