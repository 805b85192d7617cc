start:
  - ${REAL_PAGES}/zhaopin_list_table_chengdu.html
  - ${REAL_PAGES}/zhaopin_list_table_shanghai.html
depth: 1
frontpage:
  items: table.newlist
  link: .zwmc a
  next: a.next-page
  fields:
    title: .zwmc a
    company: .gsmc a
    location: .gzdd
    salary: .zwyx
    posted: .gxsj span
linkpage:
  script: __INITIAL_STATE__
  fields:
    title: json:jobInfo.jobDetail.detailedPosition.positionName
    company: json:jobInfo.jobDetail.detailedCompany.companyName
    location: {select: "json:jobInfo.jobDetail.detailedPosition.[positionWorkCity, positionCityDistrict]", join: " "}
    salary: json:jobInfo.jobDetail.detailedPosition.salary60
    description: {select: json:jobInfo.jobDetail.detailedPosition.jobDesc, html: true}
