tables:
  - name: patrons
    columns:
      - name: email
        classification: {dataTypeId: pii.contact.email}
