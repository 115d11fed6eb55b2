"""From frames to text, with its doubts."""
