version: 2

exposures:
  - name: insurer_portal
    type: application
    owner: {name: Partnerships, email: partners@example.com}
    depends_on:
      - ref('insurer_recent')
