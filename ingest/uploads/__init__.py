"""From the bytes of an upload to stored crashes."""
