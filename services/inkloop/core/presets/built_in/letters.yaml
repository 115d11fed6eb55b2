name: letters
description: Letters, with a record of who wrote to whom
instructions: >-
  These are letters. Transcribe letterheads, addresses, dates, signatures and postscripts where they stand, and notes in
  the margins after the main text. Give a record only for a letter that begins or ends on this page.
record_schema:
  type: object
  additionalProperties: false
  properties:
    date: {type: string, format: date}
    place: {type: string, description: Where it was written}
    sender: {type: string}
    recipient: {type: string}
