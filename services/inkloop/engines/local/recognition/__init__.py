"""The networks that turn a strip of writing into frames."""
