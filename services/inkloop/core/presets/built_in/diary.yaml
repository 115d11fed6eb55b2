name: diary
description: A diary, with a record for each day's entry
instructions: >-
  This is a diary. Keep each entry's date on its own line, as it is written. Give a record for each entry on the page.
  An entry that goes on from the page before has no date.
record_schema:
  type: object
  additionalProperties: false
  properties:
    date: {type: string, format: date}
    people: {type: array, items: {type: string}}
    places: {type: array, items: {type: string}}
