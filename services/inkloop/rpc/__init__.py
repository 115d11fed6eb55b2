"""What every gRPC server and client of inkloop has in common."""
