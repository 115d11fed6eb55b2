"""What imports and exports must agree on: how marks, tags and regions are written in other programs' files."""
