name: plain-text
description: Each written line as a line of text
