# No list of this board was saved, so its one ad is the seed of a link crawl.
start: ${REAL_PAGES}/tsmc_detail.html
depth: 1
linkpage:
  fields:
    title: h2.banner__text__title
    company: //div[normalize-space()="公司名稱"]/following-sibling::div[1]
    location: //div[normalize-space()="工作地點"]/following-sibling::div[1]
    description: article.article--details
