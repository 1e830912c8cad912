"""What a digest says, and its form as an e-mail."""
