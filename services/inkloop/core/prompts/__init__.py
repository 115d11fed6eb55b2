"""What a language model is asked, and how its reply is judged."""
