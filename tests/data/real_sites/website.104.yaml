start: ${REAL_PAGES}/104_list.json
depth: 1
frontpage:
  items: json:data
  link: json:link.job
  next: {page: page}
  total: json:metadata.pagination.total
  fields:
    title: json:jobName
    company: json:custName
    location: json:jobAddrNoDesc
    posted: json:appearDate
linkpage:
  fields:
    title: json:data.header.jobName
    company: json:data.header.custName
    location: json:data.jobDetail.addressRegion
    salary: json:data.jobDetail.salary
    description: json:data.jobDetail.jobDescription
