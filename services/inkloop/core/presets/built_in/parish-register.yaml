name: parish-register
description: Baptisms, marriages and burials, with a record for each entry
instructions: >-
  This is a parish register. Its entries follow a formula, but never complete one from the formula or from its
  neighbours. Keep Latin forms and abbreviations. Where it is a table, put each row on a line, with a tab between cells.
  Give a record for each entry.
table: true
record_schema:
  type: object
  additionalProperties: false
  required: [event]
  properties:
    event: {enum: [birth, baptism, marriage, death, burial, other]}
    date: {type: string, format: date}
    name: {type: string}
    spouse: {type: string}
    father: {type: string}
    mother: {type: string}
    age: {type: string}
    place: {type: string}
    witnesses: {type: array, items: {type: string}, description: Godparents too}
    notes: {type: string}
