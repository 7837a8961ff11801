version: 2

sources:
  - name: practice
    schema: raw
    tables:
      - name: owners
        columns:
          - name: full_name
            config:
              meta: {contains_pii: true}
          - name: email
            config:
              meta: {contains_pii: true}
          - name: phone
            config:
              tags: [pii]
      - name: pets
      - name: visits
        columns:
          - name: findings
            config:
              meta: {data_class: clinical}
