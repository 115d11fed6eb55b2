"""The one address that clients use: REST, gRPC, signed URLs and the web pages."""
