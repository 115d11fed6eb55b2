name: register
description: Any table, with a row for each entry. Its columns are found, and you name them as you verify.
table: true
