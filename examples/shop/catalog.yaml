# What the columns mean. Their names and types come from schema.sql.
database: shop
schema: public
tables:
  - name: customers
    description: One row for each person with an account.
    columns:
      - name: full_name
        classification: {dataTypeId: pii.identity.full_name}
      - name: email
        classification: {dataTypeId: pii.contact.email}
      - name: phone
        classification: {dataTypeId: pii.contact.phone}
      - name: birth_date
        classification: {dataTypeId: pii.identity.birth_date}
  - name: payments
    description: Card payments, as the payment provider reports them.
  - name: support_tickets
    description: Messages from customers. The free text can hold anything.
