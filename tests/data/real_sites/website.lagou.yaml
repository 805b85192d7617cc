start:
  - ${REAL_PAGES}/lagou_list_2016.html
  - ${REAL_PAGES}/lagou_list_rendered.html
depth: 1
frontpage:
  items: li.con_list_item
  link: a.position_link
  fields:
    title: .position_link h2, .position_link h3
    company: .company_name a
    location: .add em
    salary: .money
    posted: .format-time
