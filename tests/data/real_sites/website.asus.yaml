start: ${REAL_PAGES}/asus_list.html
depth: 1
frontpage:
  items: tbody tr
  link: a[href*="/Jobs/Detail"]
  next: a[rel=next]
  empty: .Search-Nothing
  fields:
    title: td[data-label=職缺名稱]
    location: td[data-label=工作地區]
linkpage:
  expired: .CardBox-NoteDiv:contains("出現問題")
  fields:
    title: .Detail-Title h1
    company: {const: 華碩電腦}
    location: td[data-label=工作地區]
    employment_type: td[data-label=性質]
    description: .Detail-InfoText
