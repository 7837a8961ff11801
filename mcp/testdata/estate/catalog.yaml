connector: {kind: postgres}
database: shop
schema: public
tables:
  - name: customers
    description: People who have an account.
    columns:
      - {name: id, dataType: bigint}
      - {name: email, dataType: text, description: Where receipts go., classification: {dataTypeId: pii.contact.email}}
      - {name: region, dataType: text}
      - {name: opted_in, dataType: boolean}
  - name: orders
    columns: [{name: id}, {name: customer_id}, {name: total}, {name: placed_at}]
  - name: payroll
    columns: [{name: id}, {name: salary}]
  - name: tickets
    columns: [{name: id}, {name: body}]
  - name: visits
    columns: [{name: id}, {name: seen_at}]
  - name: surveys
    columns: [{name: id}, {name: answer}]
  - name: archive
    columns: [{name: id}]
  - name: scratch
    columns: [{name: id}]
