# No list of this board was saved, so its one ad is the seed of a link crawl.
start: ${REAL_PAGES}/avature_detail.html
depth: 1
linkpage:
  fields:
    title: .article--details .article__content__view__field__value
    company: .header__logo h1
    location: //div[normalize-space()="Location"]/following-sibling::div[1]
    description: div[class*=tf_replaceField]
