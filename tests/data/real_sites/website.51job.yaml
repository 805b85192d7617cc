start:
  - ${REAL_PAGES}/51job_list_gbk_a.html
  - ${REAL_PAGES}/51job_list_gbk_b.html
  - ${REAL_PAGES}/51job_list_gbk_c.html
  - ${REAL_PAGES}/51job_list_table_p1.html
  - ${REAL_PAGES}/51job_list_table_p4.html
  - ${REAL_PAGES}/51job_company_mislabelled.html
  - ${REAL_PAGES}/51job_search_2021.json
depth: 1
frontpage:
  script: window.__SEARCH_RESULT__
  items:
    - json:engine_search_result
    - json:engine_jds
    - "#resultList .el:not(.title), #joblistdata .el"
  link: [json:job_href, .t1 a]
  next: .p_in li.bk:last-child a
  total: json:jobid_count
  blocked: "#dw_step1"
  fields:
    title: [json:job_name, ".t1 a::attr(title)", .t1 a]
    company: [json:company_name, ".t2 a::attr(title)"]
    location: [json:workarea_text, .t3]
    salary: [json:providesalary_text, .t4]
    posted: [json:issuedate, .t5]
