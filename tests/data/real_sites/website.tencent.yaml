start: ${REAL_PAGES}/tencent_list_fragment.html
depth: 1
keep_params: [id]
frontpage:
  items: tr.even, tr.odd
  link: a
  next: a#next
  fields:
    title: a
    company: {const: 腾讯}
    category: ./td[2]
    location: ./td[4]
    posted: ./td[5]
