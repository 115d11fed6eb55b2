"""The rules that the services share."""
