"""What the templates show, prepared from models."""
