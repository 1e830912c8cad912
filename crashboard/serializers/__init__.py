"""A crash as JSON, which the API, exports and `crashboard symbolicate` share."""
