# Personio's XML export. One reply holds every job.
system:
  example: acme, from acme.jobs.personio.de
  addresses:
    - 'SUBDOMAIN\.jobs\.personio\.de'
    - {re: 'SUBDOMAIN\.jobs\.personio\.com', base_url: "{origin}"}
base_url: https://{board}.jobs.personio.de
start: "{base_url}/xml"
max_size: 64MB
frontpage:
  items: /workzag-jobs/position
  id: ./id
  link: {select: ./id, format: "{base_url}/job/{}"}
  empty: /workzag-jobs[not(position)]
  fields:
    title: ./name
    company: [./subcompany, {const: "{board}"}]
    description: [{select: ./jobDescriptions/jobDescription/*, html: true}, ./name]
    location: {select: [./office, ./additionalOffices/office], join: "; "}
    category: [./department, ./recruitingCategory]
    employment_type: {select: [./schedule, ./employmentType], join: ", "}
    salary:
      select: [./salaryInformation/currencyCode, ./salaryInformation/min, ./salaryInformation/max, ./salaryInformation/type]
      format: "{} {} - {} {}"
    posted: ./createdAt
linkpage: false
