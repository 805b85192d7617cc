# Ashby's Job Postings API. One reply holds every job. It names no company.
system:
  example: acme, from jobs.ashbyhq.com/acme
  addresses:
    - '(?:jobs\.ashbyhq\.com|api\.ashbyhq\.com/posting-api/job-board)/BOARD'
    - {re: '[^/]+/posting-api/job-board/BOARD', base_url: "{origin}"}
base_url: https://api.ashbyhq.com
start: "{base_url}/posting-api/job-board/{board}?includeCompensation=true"
max_size: 64MB
frontpage:
  # An unlisted job is meant to be reached only by its link.
  items: json:jobs[?isListed != `false`]
  id: json:id
  link: json:jobUrl
  fields:
    title: json:title
    company: {const: "{board}"}
    description: [{select: "json:descriptionHtml", html: true}, json:descriptionPlain, json:title]
    location: {select: ["json:location", "json:secondaryLocations[].location"], join: "; "}
    # isRemote is true for hybrid work too.
    workplace_type: json:(workplaceType == 'Hybrid' && 'hybrid') || ((isRemote || workplaceType == 'Remote') && 'remote') || null
    category: [json:department, json:team]
    employment_type: json:employmentType
    apply_url: json:applyUrl
    posted: json:publishedAt
    salary:
      - select:
          - json:compensation.summaryComponents[?compensationType == 'Salary'] | [0].currencyCode
          - json:compensation.summaryComponents[?compensationType == 'Salary'] | [0].minValue
          - json:compensation.summaryComponents[?compensationType == 'Salary'] | [0].maxValue
          - json:compensation.summaryComponents[?compensationType == 'Salary'] | [0].interval
        # The interval is written as "1 YEAR".
        re: '^1 (\w+)$|^(\S+)$'
        format: "{} {} - {} per {}"
      - json:compensation.scrapeableCompensationSalarySummary
linkpage: false
