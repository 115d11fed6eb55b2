name: ledger
description: Accounts, with a record for each row
instructions: >-
  This is a ledger. Put each row on a line, with a tab between cells. Keep ditto marks, units and fractions as they are
  written, and never correct a sum. Give a record for each row, totals and amounts carried forward included.
table: true
record_schema:
  type: object
  additionalProperties: false
  properties:
    date: {type: string, format: date}
    party: {type: string}
    description: {type: string}
    quantity: {type: string}
    debit: {type: string, format: number}
    credit: {type: string, format: number}
    balance: {type: string, format: number}
