"""The steps that work on a reading. Each adds marks or a layer, and none changes the verbatim text."""
