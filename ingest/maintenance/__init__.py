"""Changes to stored history: deleting, retention, reprocessing and recounting."""
